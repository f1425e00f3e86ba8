#include "collector/support/secrets.h"

#include <algorithm>
#include <cctype>
#include <string_view>

#include "collector/support/secret_signs.h"

namespace hperf {
inline namespace support {
namespace {

constexpr std::string_view kMask = "***";
constexpr std::string_view kSpaces = " \t\r\n";
constexpr std::string_view kQuotes = "\"'";
constexpr std::string_view kEndsOfUnquotedText = " \t\r\n\"'";
constexpr std::string_view kCommandSeparators = ";|&\n()`";
constexpr int kMaxScriptNesting = 4;
constexpr size_t kMaxNameBytes = 100;

bool has(std::string_view text, char letter) { return text.find(letter) != std::string_view::npos; }
bool has(std::string_view text, std::string_view part) { return text.find(part) != std::string_view::npos; }
bool is_name_letter(char letter) { return std::isalnum(static_cast<unsigned char>(letter)) != 0 || has("_-.", letter); }
std::string_view from(std::string_view text, size_t start) { return text.substr(std::min(start, text.size())); }
std::string_view up_to(std::string_view text, std::string_view ends) {
  return text.substr(0, text.find_first_of(ends));
}
std::string_view after(std::string_view text, std::string_view ends) {
  return from(text, up_to(text, ends).size() + 1);
}

// What the quote that starts `text` encloses.
std::string_view quoted_part(std::string_view text) {
  const char closer = text[0] == '{' ? '}' : text[0];
  size_t end = 1;
  while (end < text.size() && text[end] != closer) end += text[end] == '\\' && closer == '"' ? 2 : 1;
  return text.substr(1, end - 1);
}

// A shell's words, without the quotes that enclose a whole one. Each separator of commands is an empty word.
std::vector<std::string_view> split_script(std::string_view script) {
  std::vector<std::string_view> words;
  while (!script.empty()) {
    size_t end = 0;
    while (end < script.size() && !has(kSpaces, script[end]) && !has(kCommandSeparators, script[end])) {
      end += has(kQuotes, script[end]) ? quoted_part(script.substr(end)).size() + 2 : script[end] == '\\' ? 2 : 1;
    }
    const std::string_view word = script.substr(0, end);
    const bool is_quoted = has(kQuotes, script[0]) && quoted_part(script).size() + 2 >= word.size();
    if (end > 0 || has(kCommandSeparators, script[0])) words.push_back(is_quoted ? quoted_part(word) : word);
    script = from(script, std::max<size_t>(end, 1));
  }
  return words;
}

// Finds the secrets of one command, each as a view of the text that it stands in.
class Finder {
 public:
  std::vector<std::string_view> secrets;

  void search_command(const std::vector<std::string_view>& words, int nesting) {
    Context context;
    for (size_t at = 0; at < words.size(); ++at) {
      const std::string_view word = words[at];
      if (word.empty() && nesting > 0) context = {};
      if (word.starts_with('-')) {
        search_option(word, at + 1 < words.size() ? words[at + 1] : std::string_view(), context);
      } else {
        search_operand(words, at, context);
      }
      const bool is_script = at > 0 && words[at - 1].starts_with('-') && words[at - 1].ends_with('c');
      if (nesting == 0) search_text(word);
      if (!is_script) search_assignment(word);
      if (word.find_first_of(kSpaces) != std::string_view::npos && nesting < kMaxScriptNesting) {
        search_command(split_script(word.starts_with("--") ? after(word, "=") : word), nesting + 1);
      }
    }
    if (nesting > 0) search_piped(words);
  }

 private:
  // What the earlier words of a command say of the later ones.
  struct Context {
    const Client* client = nullptr;
    bool names_user = false;
    std::string_view program;  // One whose operands hold a secret.
  };

  void add(std::string_view secret) {
    if (!secret.empty()) secrets.push_back(secret);
  }

  void search_option(std::string_view option, std::string_view next, Context& context) {
    const std::string_view name = up_to(option, "=");
    const bool next_is_option = next.starts_with("--") || (next.starts_with('-') && next.size() == 2);
    if (next_is_option) next = {};
    if (name == option && name.size() <= kMaxNameBytes && std::all_of(name.begin(), name.end(), is_name_letter) &&
        is_secret_name(name)) {
      add(next);
    }
    if (context.program == "openssl" && (option == "-k" || option == "-K" || option == "-hmac")) add(next);
    const bool is_long = option.starts_with("--");
    const char letter = is_long || option.size() < 2 ? '\0' : option[1];
    const std::string_view joined = is_long ? after(option, "=") : from(option, 2);
    const std::string_view value = joined.empty() ? next : joined;
    const bool is_user = letter == 'u' || name == "--user" || name == "--username" || name == "--proxy-user";
    context.names_user |= is_user;
    if (const Client* client = context.client) {
      if (has(client->joined_or_next, letter)) add(value);
      if (has(client->joined_only, letter)) add(joined);
      if (client->with_user.empty()) return;
      if (has(client->with_user, letter) || is_user) add(after(value, ":%,"));
      if (!is_long && option.ends_with('u') && has(next, ':') && !has(next, "://")) add(after(next, ":"));  // curl -su
    } else if (letter == 'p' && context.names_user &&
               value.find_first_not_of("0123456789:.") != std::string_view::npos) {
      add(value);  // beside a user's name, what is no port is a password
    }
  }

  void search_operand(const std::vector<std::string_view>& words, size_t at, Context& context) {
    const std::string_view word = words[at];
    const auto back = [&](size_t steps) { return at >= steps ? words[at - steps] : std::string_view(); };
    const auto follows = [&](std::string_view keyword) { return equals_ignoring_case(back(1), keyword); };
    const bool is_last = at + 1 == words.size() || words[at + 1].empty();
    const bool is_redis = context.client != nullptr && context.client->joined_or_next == "a";
    const bool is_setting = (equals_ignoring_case(back(2), "set") || back(2) == "config" || back(2) == "--global") &&
                            back(1).size() <= kMaxNameBytes && is_secret_name(back(1));
    if (follows("password") || follows("requirepass") || follows("bearer") || is_setting ||
        (follows("by") && equals_ignoring_case(back(2), "identified")) ||
        (is_redis && (follows("auth") || equals_ignoring_case(back(2), "auth"))) ||
        (context.program == "htpasswd" && is_last)) {
      add(word);
    }
    if (context.program == "sqlplus") add(up_to(after(word, "/"), "@"));
    const std::string_view name = word.substr(word.rfind('/') + 1);
    if (name == "openssl" || name == "htpasswd" || name == "sqlplus") context.program = name;
    // The value of an option is no program: `mysql -h redis-1 -pSECRET`.
    const Client* client = context.client != nullptr && back(1).starts_with('-') ? nullptr : find_client(word);
    if (client != nullptr) context.client = client;
  }

  // echo SECRET | sudo -S ...
  void search_piped(const std::vector<std::string_view>& words) {
    const auto reads_secret = [](std::string_view word) {
      return word == "--password-stdin" || word == "-S" || word == "chpasswd";
    };
    if (std::none_of(words.begin(), words.end(), reads_secret)) return;
    bool is_printed = false;
    for (const std::string_view word : words) {
      if (is_printed) add(word);
      is_printed = !word.empty() && (is_printed || word == "echo" || word == "printf");
    }
  }

  // In NAME=VALUE as a word of its own, the value is all the rest, whatever it holds.
  void search_assignment(std::string_view word) {
    for (int level = 0; level < 2; ++level, word = after(word, "=")) {  // also --env=NAME=VALUE
      const std::string_view name = up_to(word, "=");
      if (name.size() > kMaxNameBytes || !std::all_of(name.begin(), name.end(), is_name_letter)) return;
      const std::string_view value = after(word, "=");
      const bool is_quoted = !value.empty() && has(kQuotes, value[0]) && quoted_part(value).size() + 2 == value.size();
      if (is_secret_name(name)) return add(is_quoted ? quoted_part(value) : value);
    }
  }

  // Within any text: a script, a URL, a header, a connection string, JSON.
  void search_text(std::string_view text) {
    for (size_t at = 0; at < text.size();) {
      const auto end = std::find_if_not(text.begin() + at, text.end(), is_name_letter) - text.begin();
      const std::string_view name = text.substr(at, end - at);
      if (is_token(name)) add(name);
      const std::string_view value = name.size() <= kMaxNameBytes && is_secret_name(name)
                                         ? value_in(text.substr(end), at > 0 ? text[at - 1] : ' ')
                                         : std::string_view();
      add(value);
      at = value.empty() ? end + 1 : value.data() + value.size() - text.data();
    }
    for (std::string_view rest = text; !rest.empty(); rest = after(rest, kEndsOfUnquotedText)) {
      search_address(up_to(rest, kEndsOfUnquotedText));
    }
    for (const std::string_view start : {"PRIVATE KEY-----", "hooks.slack.com/services/", "/api/webhooks/"}) {
      if (const size_t at = text.find(start); at != std::string_view::npos) add(text.substr(at + start.size()));
    }
  }

  // What `rest` assigns to the name before it. The letter before that name tells how the value ends.
  static std::string_view value_in(std::string_view rest, char before_name) {
    rest = from(rest, rest.find_first_not_of("\\\"' "));
    if (rest.empty() || !has("=:", rest[0]) || rest.starts_with("::") || rest.starts_with("://")) return {};
    const bool is_header = rest[0] == ':';
    rest = from(rest, rest.find_first_not_of(" \\", 1));
    if (rest.empty()) return {};
    if (has("\"'{", rest[0])) return quoted_part(rest);
    if (has(kQuotes, before_name)) return up_to(rest, std::string_view(&before_name, 1));
    if (is_header) return up_to(rest, "\n");
    if (before_name == ';') return up_to(rest, ";");
    return up_to(rest, has("?&", before_name) ? "& \t\n\"'" : kSpaces);
  }

  // scheme://user:password@host, and user:password@host. A password may hold "/" and "@" unescaped.
  void search_address(std::string_view text) {
    const size_t first_scheme_end = text.find("://");
    if (first_scheme_end == std::string_view::npos) {
      const std::string_view user_and_password = text.substr(0, text.rfind('@'));
      if (has(text, '@') && !has(text, "@sha256:") && !has(up_to(text, ":"), '/')) add(after(user_and_password, ":"));
    }
    for (size_t at = first_scheme_end; at != std::string_view::npos;) {
      const size_t next = text.find("://", at + 1);
      const bool is_web = text.substr(0, at).ends_with("http") || text.substr(0, at).ends_with("https");
      const std::string_view rest = text.substr(at + 3, next - (at + 3));
      at = next;
      const size_t first_sign = rest.find('@');
      if (first_sign == std::string_view::npos) continue;
      const std::string_view login =
          rest.substr(0, rest.rfind('@', is_web ? rest.find('/', first_sign) : std::string_view::npos));
      const std::string_view password = after(login, ":");
      const bool is_port =
          has(password, '/') && up_to(password, "/").find_first_not_of("0123456789") == std::string_view::npos;
      if (has(up_to(login, ":"), '/') || (is_web && is_port)) continue;  // the "@" is in the path
      add(is_web && password.empty() ? login : password);                // a web server may take a token as the user
    }
  }
};

}  // namespace

std::vector<std::string> mask_secrets(const std::vector<std::string>& command) {
  // In one piece of memory, so that the secrets can be put in order by their addresses.
  std::string whole;
  for (const std::string& word : command) whole += word;
  std::vector<std::string_view> words;
  words.reserve(command.size());
  for (size_t at = 0; const std::string& word : command) {
    words.push_back(std::string_view(whole).substr(at, word.size()));
    at += word.size();
  }
  Finder finder;
  finder.search_command(words, 0);
  std::sort(finder.secrets.begin(), finder.secrets.end(),
            [](std::string_view a, std::string_view b) { return a.data() < b.data(); });

  std::vector<std::string> masked;
  masked.reserve(words.size());
  auto secret = finder.secrets.begin();
  for (const std::string_view word : words) {
    std::string& text = masked.emplace_back();
    const char* const end = word.data() + word.size();
    const char* copied = word.data();
    for (; secret != finder.secrets.end() && secret->data() < end; ++secret) {
      if (secret->data() > copied || text.empty()) text.append(copied, secret->data()).append(kMask);
      copied = std::max(copied, secret->data() + secret->size());
    }
    text.append(copied, end);
  }
  return masked;
}

}  // namespace support
}  // namespace hperf

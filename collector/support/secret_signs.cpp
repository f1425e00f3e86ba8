#include "collector/support/secret_signs.h"

#include <algorithm>
#include <cctype>
#include <initializer_list>
#include <string>
#include <vector>

namespace hperf {
inline namespace support {
namespace {

constexpr size_t kShortestToken = 20;

constexpr Client kClients[] = {
    {"mysql*", "", "p"},   {"mariadb*", "", "p"}, {"mycli", "p"},        {"mongo*", "p"},
    {"cqlsh", "p"},        {"redis-*", "a"},      {"valkey-*", "a"},     {"sqlcmd", "P"},
    {"bcp", "P"},          {"ldap*", "w"},        {"mosquitto_*", "P"},  {"ipmitool", "P"},
    {"snmp*", "cAX"},      {"sshpass", "p"},      {"ssh", ""},           {"ssh-keygen", "NP"},
    {"useradd", "p"},      {"usermod", "p"},      {"zip", "P"},          {"unzip", "P"},
    {"7z*", "", "p"},      {"rar", "", "p"},      {"unrar", "", "p"},    {"curl", "b", "", "uUE"},
    {"ab", "C", "", "AP"}, {"http", "", "", "a"}, {"smb*", "", "", "U"}, {"rpcclient", "", "", "U"},
    {"lftp", "", "", "u"}, {"login", "p"},  // as in `docker login`
};

bool is_among(std::string_view word, std::initializer_list<std::string_view> words) {
  return std::find(words.begin(), words.end(), word) != words.end();
}

// "--dbPassword_2" gives "db" and "password".
std::vector<std::string> words_in(std::string_view name) {
  std::vector<std::string> words;
  unsigned char previous = 0;
  for (const unsigned char letter : name) {
    if (std::isalpha(letter) != 0) {
      if (std::isalpha(previous) == 0 || (std::islower(previous) != 0 && std::isupper(letter) != 0))
        words.emplace_back();
      words.back() += static_cast<char>(std::tolower(letter));
    }
    previous = letter;
  }
  return words;
}

bool names_a_secret(std::string_view word) {
  const auto holds = [&](std::string_view part) { return word.find(part) != std::string_view::npos; };
  const auto ends_in = [&](std::string_view end) { return word.ends_with(end); };
  const auto parts = {"password", "passwd",     "passphrase",    "passcode",
                      "secret",   "credential", "authorization", "cookie"};
  const auto ends = {"token", "pass", "pwd", "apikey", "accesskey", "privatekey", "authkey", "masterauth", "sessionid"};
  return std::any_of(parts.begin(), parts.end(), holds) ||
         (std::any_of(ends.begin(), ends.end(), ends_in) && !is_among(word, {"bypass", "compass", "lowpass"})) ||
         is_among(word, {"key", "pw", "passin", "passout", "psk", "jwt", "otp", "creds", "bearer", "webhook"});
}

}  // namespace

bool is_secret_name(std::string_view name) {
  const std::vector<std::string> words = words_in(name);
  if (words.empty() || is_among(words.front(), {"no", "ask", "skip", "max", "min", "num"}) ||
      is_among(words.back(), {"file", "path", "dir", "stdin", "fd", "name", "type", "size", "length", "len", "bits",
                              "count", "limit", "prompt", "helper", "format"})) {
    return false;
  }
  return std::any_of(words.begin(), words.end(), names_a_secret) ||
         is_among(words.back(), {"auth", "sig", "signature", "pin", "pat"});
}

bool is_token(std::string_view text) {
  const auto starts =
      {"ghp_",     "gho_",     "ghu_",     "ghs_",   "ghr_",  "github_pat_", "glpat-",    "xoxa-",
       "xoxb-",    "xoxp-",    "xapp-",    "sk-",    "AKIA",  "ASIA",        "AIza",      "ya29.",
       "sk_live_", "sk_test_", "rk_live_", "whsec_", "npm_",  "pypi-",       "dckr_pat_", "hf_",
       "hvs.",     "SG.",      "dop_v1_",  "shpat_", "glrt-", "eyJ"};  // the last starts a JSON Web Token
  return text.size() >= kShortestToken &&
         std::any_of(starts.begin(), starts.end(), [&](const char* start) { return text.starts_with(start); });
}

const Client* find_client(std::string_view program) {
  const std::string_view name = program.substr(program.rfind('/') + 1);
  for (const Client& client : kClients) {
    if (client.name.ends_with('*') ? name.starts_with(client.name.substr(0, client.name.size() - 1))
                                   : name == client.name) {
      return &client;
    }
  }
  return nullptr;
}

bool equals_ignoring_case(std::string_view text, std::string_view lower_case) {
  return std::equal(text.begin(), text.end(), lower_case.begin(), lower_case.end(),
                    [](unsigned char one, char other) { return std::tolower(one) == other; });
}

}  // namespace support
}  // namespace hperf

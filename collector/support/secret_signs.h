// What gives a secret away: its name, its own shape, or the program that it is passed to.
#pragma once

#include <string_view>

namespace hperf {
inline namespace support {

// Of an option, variable, header or key: --db-password, apiKey, X-Auth-Token; but not --password-file or --max-tokens.
bool is_secret_name(std::string_view name);

// Whether it starts as the tokens of a well-known service do.
bool is_token(std::string_view text);

// A program that takes secrets after short options. Each list holds the options' letters.
struct Client {
  std::string_view name;  // A last "*" stands for any text.
  std::string_view joined_or_next;
  std::string_view joined_only;  // Alone, such an option asks for the secret.
  std::string_view with_user;    // Its value is user:password or user%password.
};

const Client* find_client(std::string_view program);

bool equals_ignoring_case(std::string_view text, std::string_view lower_case);

}  // namespace support
}  // namespace hperf

#pragma once

#include <string>
#include <vector>

namespace hperf {
inline namespace support {

// The command with "***" in place of whatever looks like a password, key or token. In doubt it masks.
// docs/privacy.md lists the forms. Masking twice changes nothing more.
std::vector<std::string> mask_secrets(const std::vector<std::string>& command);

}  // namespace support
}  // namespace hperf

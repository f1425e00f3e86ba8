#include <fmt/format.h>
#include <resolv.h>
#include <zlib.h>

#include <new>

#include "collector/page/assets.h"
#include "collector/page/data.h"

namespace hperf::page {
namespace {

// Higher levels take several times as long to save a tenth.
constexpr int kCompressionLevel = 3;
constexpr std::string_view kModuleFolder = "src/";

std::string base64(std::string_view bytes) {
  std::string text((bytes.size() + 2) / 3 * 4, '\0');
  b64_ntop(reinterpret_cast<const unsigned char*>(bytes.data()), bytes.size(), text.data(), text.size() + 1);
  return text;
}

std::string compressed(const std::string& text) {
  uLongf size = compressBound(text.size());
  std::string bytes(size, '\0');
  const int status = compress2(reinterpret_cast<Bytef*>(bytes.data()), &size,
                               reinterpret_cast<const Bytef*>(text.data()), text.size(), kCompressionLevel);
  if (status != Z_OK) throw std::bad_alloc();
  bytes.resize(size);
  return bytes;
}

}  // namespace

// Users' text reaches the file only inside base64, so it cannot end an element. An import map of data URLs lets the
// browser load the modules as they are written, with no bundler.
std::string render_document(const Json& data) {
  std::string_view layout;
  std::string styles;
  Json imports;
  for (const auto& [path, text] : page_assets()) {
    if (path.ends_with(".html")) layout = text;
    if (path.ends_with(".css")) styles += text;
    if (path.starts_with(kModuleFolder)) {
      imports[fmt::format("#page/{}", path.substr(kModuleFolder.size()))] =
          "data:text/javascript;base64," + base64(fmt::format("{}//# sourceURL={}\n", text, path));
    }
  }
  const std::string profile = base64(compressed(data.dump(-1, ' ', false, Json::error_handler_t::replace)));
  return fmt::format(fmt::runtime(layout), fmt::arg("styles", styles),
                     fmt::arg("modules", Json{{"imports", imports}}.dump()), fmt::arg("profile", profile));
}

}  // namespace hperf::page

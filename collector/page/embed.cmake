# Writes OUTPUT, the definition of page_assets(), from FILES under FOLDER.
set(entries "")
foreach(file IN LISTS FILES)
  file(READ "${file}" text)
  file(RELATIVE_PATH path "${FOLDER}" "${file}")
  string(APPEND entries "      {\"${path}\", R\"asset(${text})asset\"sv},\n")
endforeach()
file(WRITE "${OUTPUT}" "#include \"collector/page/assets.h\"

std::span<const hperf::page::Asset> hperf::page::page_assets() {
  using namespace std::string_view_literals;
  static constexpr Asset kAssets[] = {
${entries}  };
  return kAssets;
}
")

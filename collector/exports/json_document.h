// What the writers of the commands' JSON share.
#pragma once

#include <nlohmann/json.hpp>
#include <optional>
#include <string>

namespace hperf::exports {

using OrderedJson = nlohmann::ordered_json;

// ASCII, so that no name can reach a terminal as a control character.
inline std::string dump(const OrderedJson& value, int indent) {
  return value.dump(indent, ' ', true, OrderedJson::error_handler_t::replace);
}

inline std::string document(const char* filetype, const OrderedJson& body) {
  OrderedJson whole = {{"filetype", filetype}, {"version", 1}};
  whole.update(body);
  return dump(whole, 1) + "\n";
}

template <typename T>
OrderedJson or_null(const std::optional<T>& value) {
  return value ? OrderedJson(*value) : OrderedJson();
}

inline OrderedJson or_null(const std::string& text) { return text.empty() ? OrderedJson() : OrderedJson(text); }

template <typename Items, typename Convert>
OrderedJson list_of(const Items& items, Convert convert) {
  OrderedJson list = OrderedJson::array();
  for (const auto& item : items) list.push_back(convert(item));
  return list;
}

}  // namespace hperf::exports

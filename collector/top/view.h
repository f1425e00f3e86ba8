// What `hperf top` shows, and how keys change that.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "collector/top/listings.h"
#include "collector/top/screen.h"

namespace hperf::top {

class View {
 public:
  void show(Profile interval, bool paused);
  // False to quit.
  bool press(Key key);

  // With the selection and the keys.
  std::vector<Line> screen(size_t width, size_t height);
  // Only the heading and the first rows.
  std::vector<Line> report(size_t width, size_t height) const;

 private:
  // A function whose callers are open.
  struct Callee {
    std::string key;
    std::string name;
  };

  void type_filter(Key key);
  bool press_letter(char letter);
  void move_selection(ptrdiff_t rows);
  void move_sort(ptrdiff_t columns);
  void open_callers();
  void go_back();
  void relist();
  size_t sort_column() const;
  size_t selected_row() const;
  std::vector<Line> heading() const;
  std::vector<Line> table(size_t width, size_t first, size_t count) const;
  std::string footer() const;

  std::optional<Profile> interval_;
  bool paused_ = false;
  bool frozen_ = false;
  bool shows_threads_ = false;
  std::vector<Callee> callees_;  // The last is shown.
  std::string sort_title_;
  std::string filter_;
  bool types_filter_ = false;
  std::optional<std::string> selected_key_;  // Without one, the first row is selected.
  Listing listing_;                          // Filtered and sorted.
  size_t first_row_ = 0;
  size_t page_rows_ = 1;
};

}  // namespace hperf::top

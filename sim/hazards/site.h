// Where in the kernel's source a call was made.
#pragma once

#include <cstring>
#include <ostream>

namespace sim {

// Every simulated AscendC call takes a Site as its last parameter, with a default. A kernel cannot
// pass one by accident, not even as `{}`. So the extra parameter allows no call that Huawei's
// signature would refuse.
class Site {
 public:
  static constexpr Site Here(const char* path = __builtin_FILE(), int line = __builtin_LINE()) {
    return {path, line};
  }

  friend std::ostream& operator<<(std::ostream& out, const Site& site) {
    const char* slash = std::strrchr(site.path_, '/');
    return out << (slash != nullptr ? slash + 1 : site.path_) << ':' << site.line_;
  }

 private:
  constexpr Site(const char* path, int line) : path_(path), line_(line) {}

  const char* path_;
  int line_;
};

inline constexpr Site kNowhere = Site::Here("", 0);

// For operator[], which can have no defaulted parameter.
template <typename T>
struct WithSite {
  // NOLINTNEXTLINE(google-explicit-constructor)
  WithSite(T argument, Site caller = Site::Here()) : value(argument), site(caller) {}

  T value;
  Site site;
};

}  // namespace sim

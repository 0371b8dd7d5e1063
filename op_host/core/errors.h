#pragma once

#include <cstdint>
#include <sstream>
#include <stdexcept>
#include <string>

namespace ascend_scatter {

// Each binding raises the Python exception of the same name.
enum class ErrorKind : uint8_t { kType, kValue, kIndex };

class ArgumentError : public std::runtime_error {
 public:
  ArgumentError(ErrorKind kind, const std::string& message)
      : std::runtime_error(message), kind_(kind) {}

  ErrorKind kind() const { return kind_; }

 private:
  ErrorKind kind_;
};

template <typename... Parts>
std::string Concat(const Parts&... parts) {
  std::ostringstream text;
  (text << ... << parts);
  return text.str();
}

template <typename... Parts>
[[noreturn]] void Refuse(ErrorKind kind, const Parts&... parts) {
  throw ArgumentError(kind, Concat(parts...));
}

}  // namespace ascend_scatter

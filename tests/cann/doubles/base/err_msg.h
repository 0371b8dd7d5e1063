// A double of CANN's header. It keeps the thread's last report, as aclGetRecentErrMsg would.
#pragma once

#include <array>
#include <cstdio>

inline thread_local std::array<char, 1024> recent_error_message;

#define REPORT_INNER_ERR_MSG(code, format, ...)                                             \
  static_cast<void>(std::snprintf(recent_error_message.data(), recent_error_message.size(), \
                                  code ": " format, __VA_ARGS__))

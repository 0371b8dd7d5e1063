// Each thread's last error. CANN writes a line to its run log for every read, so reads are counted.
#include <atomic>
#include <utility>

#include "tests/npu/stand_in/runtime.h"

namespace stand_in {
namespace {

thread_local aclError last_error = ACL_SUCCESS;
std::atomic<int> reads;

}  // namespace

void SetLastError(aclError error) { last_error = error; }

extern "C" {

int StandInLastErrorReads() { return reads; }

aclError aclrtPeekAtLastError(aclrtLastErrLevel) {
  ++reads;
  return last_error;
}

aclError aclrtGetLastError(aclrtLastErrLevel) {
  ++reads;
  return std::exchange(last_error, ACL_SUCCESS);
}

}  // extern "C"
}  // namespace stand_in

// The other symbols that torch_npu binds when it loads. No header is included, so that one
// signature serves them all: a C callee may ignore its arguments.
#include <cstdio>

namespace {

constexpr int kFeatureNotSupported = 207000;

int Unsupported(const char* name) {
  static_cast<void>(std::fprintf(stderr, "the ACL stand-in does not implement %s\n", name));
  return kFeatureNotSupported;
}

}  // namespace

// Settings, logging and clean-up, which change nothing that a test can see.
#define SUCCEEDS(name) \
  extern "C" int name() { return 0; }

#define FAILS(name) \
  extern "C" int name() { return Unsupported(#name); }

SUCCEEDS(aclInit)
SUCCEEDS(aclFinalize)
SUCCEEDS(aclAppLog)
SUCCEEDS(aclSetCompileopt)
SUCCEEDS(HcclSetConfig)
SUCCEEDS(MsprofGetHashId)
SUCCEEDS(MsprofRegisterCallback)
SUCCEEDS(MsprofReportAdditionalInfo)
SUCCEEDS(MsprofReportApi)
SUCCEEDS(MsprofReportCompactInfo)
SUCCEEDS(MsprofSysCycleTime)
SUCCEEDS(aclmdlRICaptureThreadExchangeMode)
SUCCEEDS(aclrtCtxSetSysParamOpt)
SUCCEEDS(aclrtDestroyStream)
SUCCEEDS(aclrtDestroyStreamForce)
SUCCEEDS(aclrtDeviceEnablePeerAccess)
SUCCEEDS(aclrtResetDevice)
SUCCEEDS(aclrtResetEvent)
SUCCEEDS(aclrtSetDeviceSatMode)
SUCCEEDS(aclrtSetOpExecuteTimeOut)
SUCCEEDS(aclrtSetStreamAttribute)
SUCCEEDS(aclrtSetStreamOverflowSwitch)

FAILS(aclCreateDataBuffer)
FAILS(aclCreateTensorDesc)
FAILS(aclDestroyDataBuffer)
FAILS(aclDestroyTensorDesc)
FAILS(aclGetTensorDescDimV2)
FAILS(aclGetTensorDescFormat)
FAILS(aclGetTensorDescNumDims)
FAILS(aclGetTensorDescType)
FAILS(aclSetTensorDescName)
FAILS(aclSetTensorFormat)
FAILS(aclSetTensorPlaceMent)
FAILS(aclSetTensorShape)
FAILS(aclmdlFinalizeDump)
FAILS(aclmdlInitDump)
FAILS(aclmdlSetDump)
FAILS(aclopCompileAndExecute)
FAILS(aclopCreateAttr)
FAILS(aclopDestroyAttr)
FAILS(aclopSetAttrBool)
FAILS(aclopSetAttrDataType)
FAILS(aclopSetAttrFloat)
FAILS(aclopSetAttrInt)
FAILS(aclopSetAttrListBool)
FAILS(aclopSetAttrListFloat)
FAILS(aclopSetAttrListInt)
FAILS(aclopSetAttrListListInt)
FAILS(aclopSetAttrString)
FAILS(aclrtBinaryGetFunction)
FAILS(aclrtBinaryLoadFromData)
FAILS(aclrtDeviceGetBareTgid)
FAILS(aclrtFreePhysical)
FAILS(aclrtGetFunctionAddr)
FAILS(aclrtMallocPhysical)
FAILS(aclrtMapMem)
FAILS(aclrtMemExportToShareableHandle)
FAILS(aclrtMemImportFromShareableHandle)
FAILS(aclrtMemSetPidToShareableHandle)
FAILS(aclrtProcessReport)
FAILS(aclrtReleaseMemAddress)
FAILS(aclrtReserveMemAddress)
FAILS(aclrtUnmapMem)
FAILS(rtDevBinaryRegister)
FAILS(rtFunctionRegister)
FAILS(rtGetC2cCtrlAddr)
FAILS(rtKernelLaunch)

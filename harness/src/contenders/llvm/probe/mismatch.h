// Whether the headers describe the classes that the libraries have. The libraries make a few nodes,
// through the C interface, which has no inline code. Each must end where its block does.
#pragma once

#include "classes.h"
#include "ledger.h"

#include "llvm-c/Core.h"
#include "llvm-c/DebugInfo.h"
#include "llvm/Config/llvm-config.h"

namespace probe {

// Prints the first difference, and returns the exit status.
inline int reportMismatch() {
  unsigned Major, Minor, Patch;
  LLVMGetVersion(&Major, &Minor, &Patch);
  if (Major != LLVM_VERSION_MAJOR || Minor != LLVM_VERSION_MINOR || Patch != LLVM_VERSION_PATCH) {
    printf("the headers are of %s, and the libraries of %u.%u.%u", LLVM_VERSION_STRING, Major,
           Minor, Patch);
    return 0;
  }

  TheHeap.Recording = true;
  LLVMContextRef Context = LLVMContextCreate();
  LLVMModuleRef M = LLVMModuleCreateWithNameInContext("m", Context);
  LLVMTypeRef Int = LLVMInt32TypeInContext(Context);
  LLVMValueRef Variable = LLVMAddGlobal(M, Int, "v");
  LLVMValueRef F = LLVMAddFunction(M, "f", LLVMFunctionType(Int, nullptr, 0, false));
  LLVMBasicBlockRef Body = LLVMAppendBasicBlockInContext(Context, F, "");
  LLVMBuilderRef Builder = LLVMCreateBuilderInContext(Context);
  LLVMPositionBuilderAtEnd(Builder, Body);
  LLVMValueRef Load = LLVMBuildLoad2(Builder, Int, Variable, "");
  LLVMValueRef Call = LLVMBuildCall2(Builder, LLVMGlobalGetValueType(F), F, nullptr, 0, "");
  LLVMValueRef One = LLVMConstInt(Int, 1, false);
  LLVMMetadataRef Wrapper = LLVMValueAsMetadata(One);
  LLVMMetadataRef Tuple = LLVMMDNodeInContext2(Context, &Wrapper, 1);
  LLVMMetadataRef Location = LLVMDIBuilderCreateDebugLocation(Context, 1, 1, Tuple, nullptr);
  TheHeap.Recording = false;

  Ledger Book(TheHeap);
  auto Differs = [](Class Expected, uint64_t Size) {
    if (Size != Expected.Size)
      printf("%s has %llu bytes by the headers, and %llu in the libraries", Expected.Name,
             (unsigned long long)Expected.Size, (unsigned long long)Size);
    return Size != Expected.Size;
  };
  const std::pair<Class, const void *> Nodes[] = {
      {PROBE_CLASS(Module), M},          {PROBE_CLASS(GlobalVariable), Variable},
      {PROBE_CLASS(Function), F},        {PROBE_CLASS(BasicBlock), Body},
      {PROBE_CLASS(LoadInst), Load},     {PROBE_CLASS(CallInst), Call},
      {PROBE_CLASS(ConstantInt), One},   {PROBE_CLASS(ConstantAsMetadata), Wrapper},
      {PROBE_CLASS(MDTuple), Tuple},     {PROBE_CLASS(DILocation), Location}};
  for (const auto &[Expected, Node] : Nodes) {
    // A later LLVM may keep some in an arena, where they have no block of their own.
    const Block *Own = Book.find(Node);
    uint64_t Size = Own ? Own->Address + Own->Size - reinterpret_cast<uintptr_t>(Node) : 0;
    if (Own && !Own->MayBeSlab && Differs(Expected, Size))
      return 0;
  }
  // A load's one operand lies in front of it.
  if (const Block *Own = Book.find(Load); Own && !Own->MayBeSlab)
    Differs(PROBE_CLASS(Use), reinterpret_cast<uintptr_t>(Load) - Own->Address);
  return 0;
}

} // namespace probe

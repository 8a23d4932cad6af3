// The `lookup` workload: asks the context again for what the module's instructions use, in their
// order. The keys are copied into flat arrays first, so that a run reads no instruction.
#pragma once

#include "load.h"
#include "segments.h"

#include "llvm/IR/Constants.h"
#include "llvm/IR/DebugInfoMetadata.h"
#include "llvm/IR/Instructions.h"

namespace probe {

class Lookups {
public:
  explicit Lookups(Loaded &Program) : Context(Program.Context) {
    Program.forEachInstruction([&](Instruction &I) { collect(I); });
    for (const auto &M : Program.Modules)
      for (GlobalVariable &Global : M->globals())
        if (Global.hasInitializer())
          addAggregate(Global.getInitializer());
    if (runWhole(*this) != ExpectedSum)
      fail("a lookup did not find the node that the module holds");
  }

  static constexpr bool CanBeSampled = true;
  uint64_t operations(size_t Segment) const { return start(Segment + 1) - start(Segment); }
  size_t segments() const { return divideCeil(Requests.size(), SegmentOperations); }

  // Returns the sum of the answers.
  uint64_t run(size_t Segment) const {
    uint64_t Sum = 0;
    for (size_t At = start(Segment), End = start(Segment + 1); At < End; ++At)
      Sum += reinterpret_cast<uintptr_t>(ask(Requests[At]));
    return Sum;
  }

  // Asks for the same backwards, so that the branch predictor does not learn the timed order.
  void warm(size_t Segment) {
    auto First = Requests.begin() + start(Segment), End = Requests.begin() + start(Segment + 1);
    std::reverse(First, End);
    Checksum = run(Segment);
    std::reverse(First, End);
  }

private:
  enum class Table : uint8_t {
    FunctionType,
    ArrayType,
    StructType,
    Integer,
    Struct,
    Array,
    Vector,
    Tuple,
    Location
  };

  struct Request {
    Table In;
    bool Flag;       // Variadic, or packed.
    uint32_t Length; // Of the key's list.
    uint64_t Number; // An integer, an array's length, or where the key's list or location starts.
    Type *Of;
  };

  struct Location {
    Metadata *Scope, *InlinedAt;
    unsigned Line, Column;
    bool IsImplicit;
    uint8_t AtomRank = 0;
    uint64_t AtomGroup = 0;
  };

  LLVMContext &Context;
  std::vector<Request> Requests;
  std::vector<Type *> Types;
  std::vector<Constant *> Constants;
  std::vector<Metadata *> Operands;
  std::vector<Location> Locations;
  uint64_t ExpectedSum = 0;

  size_t start(size_t Segment) const {
    return std::min(Segment * SegmentOperations, Requests.size());
  }

  const void *ask(const Request &R) const {
    auto List = [&](const auto &Pool) { return ArrayRef(Pool.data() + R.Number, R.Length); };
    switch (R.In) {
    case Table::FunctionType:
      return FunctionType::get(R.Of, List(Types), R.Flag);
    case Table::ArrayType:
      return ArrayType::get(R.Of, R.Number);
    case Table::StructType:
      return StructType::get(Context, List(Types), R.Flag);
    case Table::Integer:
      return ConstantInt::get(static_cast<IntegerType *>(R.Of), R.Number);
    case Table::Struct:
      return ConstantStruct::get(static_cast<StructType *>(R.Of), List(Constants));
    case Table::Array:
      return ConstantArray::get(static_cast<ArrayType *>(R.Of), List(Constants));
    case Table::Vector:
      return ConstantVector::get(List(Constants));
    case Table::Tuple:
      return MDTuple::get(Context, List(Operands));
    case Table::Location:
      const Location &At = Locations[R.Number];
#if LLVM_VERSION_MAJOR >= 21
      return DILocation::get(Context, At.Line, At.Column, At.Scope, At.InlinedAt, At.IsImplicit,
                             At.AtomGroup, At.AtomRank);
#else
      return DILocation::get(Context, At.Line, At.Column, At.Scope, At.InlinedAt, At.IsImplicit);
#endif
    }
    llvm_unreachable("every table is handled");
  }

  void add(const void *Answer, Request R) {
    ExpectedSum += reinterpret_cast<uintptr_t>(Answer);
    Requests.push_back(R);
  }

  template <class T, class Range>
  void addList(const void *Answer, Table In, Type *Of, bool Flag, std::vector<T *> &Pool, Range Key) {
    size_t Start = Pool.size();
    for (const auto &Part : Key)
      Pool.push_back(cast_or_null<T>(Part));
    add(Answer, {In, Flag, uint32_t(Pool.size() - Start), Start, Of});
  }

  void addElementType(Type *T) {
    if (auto *Array = dyn_cast<ArrayType>(T))
      add(T, {Table::ArrayType, false, 0, Array->getNumElements(), Array->getElementType()});
    else if (auto *Struct = dyn_cast<StructType>(T); Struct && Struct->isLiteral())
      addList(T, Table::StructType, nullptr, Struct->isPacked(), Types, Struct->elements());
  }

  void addAggregate(Value *V) {
    if (auto *Aggregate = dyn_cast<ConstantAggregate>(V)) {
      Table In = isa<ConstantStruct>(V)  ? Table::Struct
                 : isa<ConstantArray>(V) ? Table::Array
                                         : Table::Vector;
      addList(V, In, V->getType(), false, Constants, Aggregate->operand_values());
    }
  }

  void addOperand(Value *V) {
    auto *Integer = dyn_cast<ConstantInt>(V);
    if (Integer && V->getType()->isIntegerTy() && Integer->getBitWidth() <= 64)
      add(V, {Table::Integer, false, 0, Integer->getZExtValue(), V->getType()});
    else
      addAggregate(V);
  }

  void addLocation(const DILocation &At) {
    add(&At, {Table::Location, false, 0, Locations.size(), nullptr});
    Locations.push_back(
        {At.getRawScope(), At.getRawInlinedAt(), At.getLine(), At.getColumn(), At.isImplicitCode()});
#if LLVM_VERSION_MAJOR >= 21
    Locations.back().AtomRank = At.getAtomRank();
    Locations.back().AtomGroup = At.getAtomGroup();
#endif
  }

  // Case values and masks count as operands, as in the variants, whether or not this LLVM holds
  // them as such.
  void addOperands(Instruction &I) {
    if (auto *Switch = dyn_cast<SwitchInst>(&I)) {
      addOperand(Switch->getCondition());
      for (const auto &Case : Switch->cases())
        addOperand(Case.getCaseValue());
      return;
    }
    for (Value *Operand : I.operand_values())
      addOperand(Operand);
    if (auto *Shuffle = dyn_cast<ShuffleVectorInst>(&I))
      addOperand(Shuffle->getShuffleMaskForBitcode());
  }

  void collect(Instruction &I) {
    if (isa<CallInst, InvokeInst>(I)) {
      FunctionType *Callee = cast<CallBase>(I).getFunctionType();
      addList(Callee, Table::FunctionType, Callee->getReturnType(), Callee->isVarArg(), Types,
              Callee->params());
    } else if (auto *Alloca = dyn_cast<AllocaInst>(&I)) {
      addElementType(Alloca->getAllocatedType());
    } else if (auto *Address = dyn_cast<GetElementPtrInst>(&I)) {
      addElementType(Address->getSourceElementType());
    }
    addOperands(I);
    SmallVector<std::pair<unsigned, MDNode *>> Attachments;
    I.getAllMetadataOtherThanDebugLoc(Attachments);
    for (const auto &Attachment : Attachments)
      if (auto *Tuple = dyn_cast<MDTuple>(Attachment.second); Tuple && Tuple->isUniqued())
        addList(Tuple, Table::Tuple, nullptr, false, Operands, Tuple->operands());
    if (const DILocation *At = I.getDebugLoc().get(); At && At->isUniqued())
      addLocation(*At);
  }
};

} // namespace probe

// The names and sizes of LLVM's classes, taken from its own lists of them.
#pragma once

#include "load.h"

#include "llvm/IR/Constants.h"
#include "llvm/IR/DebugInfoMetadata.h"
#include "llvm/IR/InlineAsm.h"
#include "llvm/IR/Instructions.h"

#include <map>

namespace probe {

struct Class {
  const char *Name;
  uint64_t Size, Align;
  bool InArena;
};

// The pointer puts the class into the debug info, where irweigh finds its fields.
template <class T> Class describe(const char *Name, bool InArena, const T * = nullptr) {
  return {Name, sizeof(T), alignof(T), InArena};
}

#define PROBE_CLASS(NAME) describe<NAME>(#NAME, false)
#define PROBE_ARENA_CLASS(NAME) describe<NAME>(#NAME, true)

inline Class classOfValue(unsigned Id) {
  switch (Id) {
#define HANDLE_VALUE(NAME)                                                                         \
  case Value::NAME##Val:                                                                           \
    return PROBE_CLASS(NAME);
#define HANDLE_MEMORY_VALUE(NAME)
#define HANDLE_INSTRUCTION(NAME)
#include "llvm/IR/Value.def"
#define HANDLE_INST(NUMBER, OPCODE, NAME)                                                          \
  case Value::InstructionVal + NUMBER:                                                             \
    return PROBE_CLASS(NAME);
#include "llvm/IR/Instruction.def"
  default:
    return PROBE_CLASS(Value);
  }
}

inline Class classOfMetadata(unsigned Id) {
  if (Id == Metadata::MDStringKind)
    return PROBE_ARENA_CLASS(MDString);
  switch (Id) {
#define HANDLE_METADATA_LEAF(NAME)                                                                 \
  case Metadata::NAME##Kind:                                                                       \
    return PROBE_CLASS(NAME);
#include "llvm/IR/Metadata.def"
  default:
    return PROBE_CLASS(Metadata);
  }
}

inline Class classOfType(unsigned Id) {
  switch (Id) {
  case Type::IntegerTyID:
    return PROBE_ARENA_CLASS(IntegerType);
  case Type::FunctionTyID:
    return PROBE_ARENA_CLASS(FunctionType);
  case Type::PointerTyID:
    return PROBE_ARENA_CLASS(PointerType);
  case Type::StructTyID:
    return PROBE_ARENA_CLASS(StructType);
  case Type::ArrayTyID:
    return PROBE_ARENA_CLASS(ArrayType);
  case Type::FixedVectorTyID:
  case Type::ScalableVectorTyID:
    return PROBE_ARENA_CLASS(VectorType);
  case Type::TargetExtTyID:
    return PROBE_ARENA_CLASS(TargetExtType);
  default:
    return PROBE_ARENA_CLASS(Type);
  }
}

} // namespace probe

#ifndef PROBE_WITHOUT_DEBUG_RECORDS
#include "record_classes.h"
#else
namespace probe {
inline std::vector<Class> classesOfRecords() { return {}; }
} // namespace probe
#endif

namespace probe {

// Every class, whether or not a module uses it, so that the guard sees each one.
inline json::Array classesToJson() {
  std::map<StringRef, Class> ByName;
  auto Add = [&](Class Each) { ByName.emplace(Each.Name, Each); };
  // LLVM keeps each of these ids in one byte.
  for (unsigned Id = 0; Id < 256; ++Id)
    for (Class Each : {classOfValue(Id), classOfMetadata(Id), classOfType(Id)})
      Add(Each);
  for (Class Each : {PROBE_CLASS(Use), PROBE_CLASS(Instruction)})
    Add(Each);
  for (Class Each : classesOfRecords())
    Add(Each);
  json::Array Result;
  for (const auto &[Name, Each] : ByName)
    Result.push_back(json::Object{
        {"name", Name}, {"size", Each.Size}, {"align", Each.Align}, {"in_arena", Each.InArena}});
  return Result;
}

} // namespace probe

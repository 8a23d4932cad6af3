// A syntax tree of the usual C++ kind. Its nodes are made in another file, which may be a library.
#pragma once

#include <cstdint>
#include <deque>
#include <list>
#include <map>
#include <memory>
#include <optional>
#include <set>
#include <string>
#include <unordered_map>
#include <variant>
#include <vector>

// The check builds the program again with other values of these.
#ifndef OFFSET
#define OFFSET uint32_t
#endif
#ifndef NODE_EXTRA
#define NODE_EXTRA
#endif

namespace tree {

struct Position {
  OFFSET Offset;
};

struct Range {
  Position Start, End;
};

struct Type {
  std::string Name;
  std::vector<std::shared_ptr<Type>> Arguments;
};

class Node {
public:
  virtual ~Node();
  Range Where{};
  unsigned Kind : 5, IsConstant : 1, IsParenthesised : 1;
  NODE_EXTRA
};

class Expression : public Node {
public:
  ~Expression() override;
  std::shared_ptr<Type> Known;
};

class Located {
public:
  virtual ~Located();
  Range Declaration{};
  std::string File;
};

class Named : public virtual Located {
public:
  virtual ~Named();
  std::string Name;
};

// Its member lies in the tail padding of its base.
class Break : public Node {
public:
  ~Break() override;
  uint16_t Levels = 1;
};

class Literal : public Expression {
public:
  ~Literal() override;
  std::variant<int64_t, std::string> Value;
};

class Variable : public Expression, public Named {
public:
  ~Variable() override;
  std::optional<Range> Declared;
};

class Binary : public Expression {
public:
  ~Binary() override;
#ifdef REORDERED
  std::unique_ptr<Node> Left, Right;
  bool IsChecked, IsExact, IsFolded;
#else
  bool IsChecked;
  std::unique_ptr<Node> Left;
  bool IsExact;
  std::unique_ptr<Node> Right;
  Node *Parent;
  bool IsFolded;
#endif
};

class Call : public Expression {
public:
  ~Call() override;
  std::vector<std::unique_ptr<Node>> Arguments;
  std::vector<Range> Commas;
};

// It has no vtable, and only a raw pointer owns it.
struct Comment {
  Comment(Comment *Next, unsigned Line);
  Comment *Next;
  Range Where{};
  unsigned Line;
};

struct Symbol {
  Range Where;
  uint32_t Uses;
};

struct Flag {
  uint64_t Key, Value;
};

// Nothing in the debug info says which member of the union is in use.
struct Attribute {
  explicit Attribute(unsigned Count) : IsList(true), Flags(Count) {}
  ~Attribute() { Flags.~vector(); }
  bool IsList;
  union {
    uint64_t Number;
    std::vector<Flag> Flags;
  };
};

struct Module {
  std::vector<std::unique_ptr<Attribute>> Attributes;
  std::vector<std::unique_ptr<Node>> Bodies;
  std::map<std::string, Symbol> Globals;
  std::unordered_map<unsigned, Symbol> Locals;
  std::list<Symbol> Labels;
  std::deque<Symbol> Pending;
  std::set<std::string> Imports;
  Comment *Comments = nullptr;
};

// How many of each class were made.
extern std::map<std::string, uint64_t> Made;

std::unique_ptr<Module> makeModule(unsigned Functions);

} // namespace tree

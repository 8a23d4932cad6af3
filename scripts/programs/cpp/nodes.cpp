// Makes a random tree, the same one each time.

#include "tree.h"

#include <random>

namespace tree {

std::map<std::string, uint64_t> Made;

Node::~Node() = default;
Expression::~Expression() = default;
Located::~Located() = default;
Named::~Named() = default;
Break::~Break() = default;
Literal::~Literal() = default;
Variable::~Variable() = default;
Binary::~Binary() = default;
Call::~Call() = default;

Comment::Comment(Comment *Next, unsigned Line) : Next(Next), Line(Line) { ++Made["Comment"]; }

namespace {

std::minstd_rand Random;
std::vector<std::shared_ptr<Type>> Types;

std::string makeName() { return std::string(Random() % 30, 'n') + std::to_string(Random()); }

template <class Class> std::unique_ptr<Class> makeExpression(const char *Name) {
  ++Made[Name];
  auto New = std::make_unique<Class>();
  New->Where = {{OFFSET(Random())}, {OFFSET(Random())}};
  New->Known = Types[Random() % Types.size()];
  return New;
}

std::unique_ptr<Node> makeNode(unsigned Depth) {
  switch (Random() % (Depth ? 8 : 3)) {
  case 0:
    ++Made["Break"];
    return std::unique_ptr<Node>(new Break());
  case 1: {
    auto New = makeExpression<Literal>("Literal");
    if (Random() % 2)
      New->Value = makeName();
    return New;
  }
  case 2: {
    auto New = makeExpression<Variable>("Variable");
    New->Name = makeName();
    New->File = makeName();
    return New;
  }
  case 3:
  case 4: {
    auto New = makeExpression<Call>("Call");
    for (unsigned Left = Random() % 6; Left; --Left) {
      New->Arguments.push_back(makeNode(Depth - 1));
      New->Commas.push_back({});
    }
    return New;
  }
  default: {
    auto New = makeExpression<Binary>("Binary");
    New->Left = makeNode(Depth - 1);
    New->Right = makeNode(Depth - 1);
    return New;
  }
  }
}

} // namespace

std::unique_ptr<Module> makeModule(unsigned Functions) {
  for (; Types.size() < Functions; ++Made["Type"]) {
    auto New = std::make_shared<Type>();
    New->Name = makeName();
    if (!Types.empty())
      New->Arguments.push_back(Types[Random() % Types.size()]);
    Types.push_back(New);
  }
  auto Whole = std::make_unique<Module>();
  for (unsigned Index = 0; Index < Functions; ++Index) {
    Whole->Bodies.push_back(makeNode(6));
    Whole->Globals[makeName()] = {};
    Whole->Locals[Index] = {};
    Whole->Labels.push_back({});
    Whole->Pending.push_back({});
    Whole->Imports.insert(makeName());
    Whole->Attributes.push_back(std::make_unique<Attribute>(Index % 5));
    Made["Flag"] += Index % 5;
    Whole->Comments = new Comment(Whole->Comments, Index);
  }
  Made["Symbol"] = Whole->Globals.size() + 3 * Functions;
  return Whole;
}

} // namespace tree

#pragma once

#include <span>
#include <string_view>

#include "cel/pattern.h"
#include "cel/value.h"

namespace stowage::cel {

struct Function;

// A method's target is its first argument. No argument is a failure.
struct Call {
  const Function& function;
  std::span<const Value> arguments;
  Budget& budget;
  const Pattern* pattern = nullptr;  // The second argument, where it could be compiled with the expression.

  // Null if that argument is absent, or of another type.
  template <class T>
  const T* Get(size_t position) const {
    return position < arguments.size() ? arguments[position].As<T>() : nullptr;
  }
  size_t size() const { return arguments.size(); }
};

enum class CallStyle { kGlobal, kMethod, kEither };

// A function or an operator. An expression runs unchecked, so each looks at the types of its own arguments.
struct Function {
  std::string_view name;
  CallStyle style = CallStyle::kGlobal;
  size_t fewest_arguments = 0;
  size_t most_arguments = 0;
  Value (*apply)(const Call& call) = nullptr;
  bool takes_pattern = false;
};

// Null if there is none.
const Function* FindFunction(std::string_view name, CallStyle style, size_t arguments);
// Pays for one pass over each string among the arguments. A function pays for any more itself.
Value Apply(const Call& call);

// The tables that FindFunction searches.
std::span<const Function> Operators();
std::span<const Function> GeneralFunctions();
std::span<const Function> StringFunctions();
std::span<const Function> KubernetesFunctions();

// An int, where the value is a number that an int can hold exactly.
std::optional<Value> ToWholeNumber(const Value& value);
size_t CountCodePoints(std::string_view text);

}  // namespace stowage::cel

#pragma once

#include <concepts>
#include <memory>
#include <optional>
#include <string>

#include "base/type_index.h"
#include "model/node.h"

namespace stowage {

// A struct that models one kind of API object. Besides `meta`, it may declare:
//
//   std::string StoreKey() const;                     where "namespace/name" does not tell its objects apart
//   static constexpr bool kNamedAfterNode = true;     it describes the node of its name, so a change is one to that
//   node std::optional<T> CopyFor(const Node& model, const Node& copy) const;     what a new node like `model` gets of
//   it
template <class T>
concept ObjectModel = std::same_as<decltype(T::meta), ObjectMeta>;

// An API object of any kind, also of one that only a plugin knows. Copies share one value.
class Object {
 public:
  template <ObjectModel T>
  Object(T value) : box_(std::make_shared<Box<T>>(std::move(value))) {}  // Implicit, as it stands for the value.

  template <class T>
  static size_t TypeOf() {
    return TypeIndex<Object>::Of<T>();
  }
  size_t type() const { return box_->type; }

  template <class T>
  bool Is() const {
    return type() == TypeOf<T>();
  }
  // Null if it is of another kind.
  template <class T>
  const T* As() const {
    return Is<T>() ? &static_cast<const Box<T>&>(*box_).value : nullptr;
  }
  // The same, to change it. Other copies keep the old value.
  template <class T>
  T* Edit() {
    if (!Is<T>()) return nullptr;
    if (box_.use_count() > 1) *this = *As<T>();
    return &static_cast<Box<T>&>(*box_).value;
  }

  const ObjectMeta& meta() const { return box_->meta(); }
  std::string StoreKey() const { return box_->StoreKey(); }
  bool IsNamedAfterNode() const { return box_->IsNamedAfterNode(); }
  bool IsCopiedForNodes() const { return box_->IsCopiedForNodes(); }
  std::optional<Object> CopyFor(const Node& model, const Node& copy) const { return box_->CopyFor(model, copy); }

 private:
  struct AnyBox {
    explicit AnyBox(size_t index) : type(index) {}
    virtual ~AnyBox() = default;
    virtual const ObjectMeta& meta() const = 0;
    virtual std::string StoreKey() const = 0;
    virtual bool IsNamedAfterNode() const = 0;
    virtual bool IsCopiedForNodes() const = 0;
    virtual std::optional<Object> CopyFor(const Node& model, const Node& copy) const = 0;

    const size_t type;
  };

  template <class T>
  struct Box final : AnyBox {
    explicit Box(T given) : AnyBox(TypeOf<T>()), value(std::move(given)) {}
    const ObjectMeta& meta() const override { return value.meta; }
    std::string StoreKey() const override {
      if constexpr (requires { &T::StoreKey; }) return value.StoreKey();
      return value.meta.Key();
    }
    bool IsNamedAfterNode() const override {
      return requires { T::kNamedAfterNode; };
    }
    bool IsCopiedForNodes() const override {
      return requires { &T::CopyFor; };
    }
    std::optional<Object> CopyFor(const Node& model, const Node& copy) const override {
      if constexpr (requires { &T::CopyFor; }) {
        if (std::optional<T> made = value.CopyFor(model, copy)) return std::move(*made);
      }
      return std::nullopt;
    }

    T value;
  };

  std::shared_ptr<AnyBox> box_;
};

}  // namespace stowage

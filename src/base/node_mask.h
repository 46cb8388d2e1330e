#pragma once

#include <bit>
#include <cstdint>
#include <span>
#include <vector>

#include "base/aligned_vector.h"
#include "base/assert.h"
#include "base/ids.h"

namespace stowage {

// A set of nodes, one bit each. Masks that meet in an operation must have the same capacity.
class NodeMask {
 public:
  static constexpr size_t kWordBits = 64;
  static constexpr size_t kCacheLineBits = 512;

  // Visits the nodes in rising order. Removing the current node while iterating is safe.
  class Iterator {
   public:
    Iterator(const uint64_t* word, const uint64_t* end) : word_(word), end_(end), bits_(word == end ? 0 : *word) {
      SkipEmptyWords();
    }
    NodeId operator*() const { return IdAt<NodeId>(base_ + std::countr_zero(bits_)); }
    Iterator& operator++() {
      bits_ &= bits_ - 1;
      SkipEmptyWords();
      return *this;
    }
    bool operator==(const Iterator& other) const { return word_ == other.word_; }

   private:
    void SkipEmptyWords() {
      while (bits_ == 0 && word_ != end_ && ++word_ != end_) {
        bits_ = *word_;
        base_ += kWordBits;
      }
    }

    const uint64_t* word_;
    const uint64_t* end_;
    uint64_t bits_;
    size_t base_ = 0;
  };

  NodeMask() = default;
  explicit NodeMask(size_t capacity) : words_((capacity + kWordBits - 1) / kWordBits) {}

  size_t capacity() const { return words_.size() * kWordBits; }
  // Keeps the members.
  void Grow(size_t capacity) { words_.resize((capacity + kWordBits - 1) / kWordBits); }
  // Becomes empty, with room for `capacity` nodes.
  void Reset(size_t capacity) { words_.assign((capacity + kWordBits - 1) / kWordBits, 0); }

  bool Has(NodeId node) const { return (words_[WordOf(node)] & Bit(node)) != 0; }
  void Add(NodeId node) { words_[WordOf(node)] |= Bit(node); }
  void Remove(NodeId node) { words_[WordOf(node)] &= ~Bit(node); }
  void Set(NodeId node, bool is_member) { is_member ? Add(node) : Remove(node); }
  // With no branch, for a condition that is hard to predict.
  void RemoveIf(NodeId node, bool condition) { words_[WordOf(node)] &= ~(Bit(node) * (condition ? 1 : 0)); }

  NodeMask& operator&=(const NodeMask& other);
  NodeMask& operator|=(const NodeMask& other);
  NodeMask& operator-=(const NodeMask& other);
  friend NodeMask operator&(NodeMask a, const NodeMask& b) { return std::move(a &= b); }
  friend NodeMask operator|(NodeMask a, const NodeMask& b) { return std::move(a |= b); }
  friend NodeMask operator-(NodeMask a, const NodeMask& b) { return std::move(a -= b); }
  bool operator==(const NodeMask&) const = default;

  // The first word usually settles these.
  bool Any() const { return (!words_.empty() && words_[0] != 0) || Intersects(*this); }
  bool HasSeveral() const { return (!words_.empty() && (words_[0] & (words_[0] - 1)) != 0) || Count() > 1; }
  bool None() const { return !Any(); }
  bool Intersects(const NodeMask& other) const;
  bool IsSubsetOf(const NodeMask& other) const;
  size_t Count() const;
  // The member with `rank` members before it. Needs rank < Count().
  NodeId Nth(size_t rank) const;
  // Sets `common` to the nodes that are in both, in rising order. It suits masks that share few.
  void ListCommon(const NodeMask& other, std::vector<NodeId>& common) const;
  uint64_t hash() const;

  Iterator begin() const { return {words_.data(), words_.data() + words_.size()}; }
  Iterator end() const { return {words_.data() + words_.size(), words_.data() + words_.size()}; }

  std::span<const uint64_t> words() const { return words_; }
  std::span<uint64_t> words() { return words_; }

 private:
  size_t WordOf(NodeId node) const {
    STOWAGE_ASSERT(Index(node) < capacity());
    return Index(node) / kWordBits;
  }
  static uint64_t Bit(NodeId node) { return uint64_t{1} << (Index(node) % kWordBits); }

  AlignedVector<uint64_t> words_;
};

}  // namespace stowage

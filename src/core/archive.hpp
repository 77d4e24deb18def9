#pragma once

#include <array>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <optional>
#include <span>
#include <stdexcept>
#include <string>
#include <type_traits>

#include "core/hash.hpp"

namespace carom {

static_assert(std::endian::native == std::endian::little, "stored bytes are little-endian");

/// Saves values as bytes, or loads them, by one list of members: a type joins in with `void transfer(Archive&)`.
/// A change to any such list is a change to the checkpoint format.
class Archive {
 public:
  /// What was loaded is not what was saved.
  class Damaged : public std::runtime_error {
   public:
    using std::runtime_error::runtime_error;
  };

  /// Takes the next bytes, or fills them in.
  using Channel = std::function<void(std::span<std::byte>)>;

  static Archive saving(Channel channel) { return {std::move(channel), std::nullopt}; }
  static Archive loading(Channel channel, std::uint64_t size) { return {std::move(channel), size}; }
  static Archive saving_to(std::string& bytes);
  static Archive loading_from(const std::string& bytes);

  [[nodiscard]] bool is_loading() const { return left_.has_value(); }

  template <class... Values>
  void operator()(Values&... values) {
    (one(values), ...);
  }

  /// For a vector of a type that has no padding and no pointers.
  template <class Vector>
  void in_bulk(Vector& values) {
    values.resize(count(values.size(), sizeof(typename Vector::value_type)));
    bytes(std::as_writable_bytes(std::span(values)));
  }

  void bytes(std::span<std::byte> bytes);

  /// A checksum of all so far. Trust nothing that has been loaded until this has returned.
  void seal();

 private:
  Archive(Channel channel, std::optional<std::uint64_t> left) : channel_(std::move(channel)), left_(left) {}

  /// Never loads more than the bytes that are left can hold.
  std::size_t count(std::uint64_t count, std::size_t bytes_each);

  template <class Value>
  void one(Value& value) {
    if constexpr (std::is_same_v<Value, bool>) {
      std::uint8_t byte = value ? 1 : 0;
      one(byte);
      value = byte != 0;
    } else if constexpr (std::is_arithmetic_v<Value> || std::is_enum_v<Value>) {
      bytes(std::as_writable_bytes(std::span(&value, 1)));
    } else if constexpr (requires { value.transfer(*this); }) {
      value.transfer(*this);
    } else if constexpr (requires { value.has_value(); }) {
      bool is_there = value.has_value();
      one(is_there);
      if (is_there != value.has_value()) value = is_there ? Value(std::in_place) : std::nullopt;
      if (is_there) one(*value);
    } else if constexpr (requires { value.resize(0); }) {
      if constexpr (std::is_arithmetic_v<typename Value::value_type>) {
        in_bulk(value);
      } else {
        value.resize(count(value.size(), 1));
        for (auto& element : value) one(element);
      }
    } else {
      for (auto& element : value) one(element);
    }
  }

  Channel channel_;
  std::optional<std::uint64_t> left_;
  Hasher checksum_;
};

}  // namespace carom

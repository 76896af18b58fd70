// Named arrays, which are all that Python and the engine exchange.
#pragma once

#include <cstdint>
#include <cstring>
#include <map>
#include <string>
#include <string_view>
#include <vector>

class Tables {
 public:
  void set(const std::string &name, const void *data, size_t bytes) {
    tables_[name].assign(static_cast<const char *>(data), bytes);
  }

  // A table that was never set is empty.
  template <typename T>
  std::vector<T> get(const std::string &name) const {
    const auto found = tables_.find(name);
    if (found == tables_.end() || found->second.empty()) return {};
    std::vector<T> items(found->second.size() / sizeof(T));
    std::memcpy(items.data(), found->second.data(), items.size() * sizeof(T));
    return items;
  }

  std::string_view bytes(const std::string &name) const {
    const auto found = tables_.find(name);
    return found == tables_.end() ? std::string_view() : found->second;
  }

  template <typename T>
  T one(const std::string &name) const {
    return get<T>(name).at(0);
  }

 private:
  std::map<std::string, std::string> tables_;
};

// For each key, a list of numbers
class Lists {
 public:
  struct Entry {
    uint32_t key, item;
  };
  struct Span {
    const uint32_t *first, *last;
    const uint32_t *begin() const { return first; }
    const uint32_t *end() const { return last; }
    size_t size() const { return last - first; }
  };

  Lists(size_t keys, const std::vector<Entry> &entries)
      : starts_(keys + 2), items_(entries.size()) {
    for (const Entry &entry : entries) ++starts_[entry.key + 2];
    for (size_t key = 2; key < starts_.size(); ++key) starts_[key] += starts_[key - 1];
    for (const Entry &entry : entries) items_[starts_[entry.key + 1]++] = entry.item;
  }

  size_t keys() const { return starts_.size() - 2; }
  Span operator[](size_t key) const {
    return {items_.data() + starts_[key], items_.data() + starts_[key + 1]};
  }

 private:
  std::vector<uint32_t> starts_, items_;
};

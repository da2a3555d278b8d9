#pragma once

#include "format1/reader.h"

namespace takens::format1 {

// Fields that format 2 keeps in the same order, numbered from 1.
template <class... Field>
struct Record {
  std::tuple<Field...> fields;

  void Read(Reader& reader) { std::apply(reader, fields); }

  void Transfer(Archive& archive) {
    uint32_t number = 0;
    std::apply([&](Field&... field) { (archive(++number, field), ...); }, fields);
  }
};

// Short names, so that a layout reads as one line.
using U8 = uint8_t;
using U32 = uint32_t;
using U64 = uint64_t;
using I32 = int32_t;
using I64 = int64_t;
using F32 = float;
using F64 = double;
template <class T>
using Maybe = std::optional<T>;
template <class T>
using List = std::vector<T>;

}  // namespace takens::format1

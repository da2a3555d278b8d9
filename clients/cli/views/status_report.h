#pragma once

#include <string>

namespace takens::v1 {
class StreamList;
class StreamStatus;
}  // namespace takens::v1

namespace takens::cli {

// The daemon, what it has dropped, and a row for each stream.
std::string DescribeStreams(const v1::StreamList& list);

// All that is known of one stream.
std::string DescribeStream(const v1::StreamStatus& status);

}  // namespace takens::cli

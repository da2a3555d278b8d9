#pragma once

#include <cmath>
#include <string>
#include <string_view>

#include "text/number.h"

// Prometheus's text format, version 0.0.4.
namespace takens {

// name="value", for any UTF-8 value. Join several with commas.
inline std::string Label(std::string_view name, std::string_view value) {
  std::string label = std::string(name) + "=\"";
  for (const char c : value) {
    if (c == '\\' || c == '"' || c == '\n') label += '\\';
    label += c == '\n' ? 'n' : c;
  }
  return label + '"';
}

// One metric's lines, which the format wants together. A name that ends in _total is a counter's.
class MetricFamily {
 public:
  MetricFamily(std::string_view name, std::string_view help, std::string_view type = "")
      : name_("takens_" + std::string(name)) {
    if (type.empty()) type = name.ends_with("_total") ? "counter" : "gauge";
    text_.append("# HELP ").append(name_).append(" ").append(help);
    text_.append("\n# TYPE ").append(name_).append(" ").append(type).append("\n");
  }

  MetricFamily& Add(std::string_view labels, double value, std::string_view suffix = "") {
    text_.append(name_).append(suffix);
    if (!labels.empty()) text_.append(1, '{').append(labels).push_back('}');
    if (value == HUGE_VAL) {
      text_ += " +Inf";
    } else {
      AppendNumber(text_ += ' ', value);
    }
    text_ += '\n';
    return *this;
  }

  const std::string& text() const { return text_; }

 private:
  std::string name_;
  std::string text_;
};

}  // namespace takens

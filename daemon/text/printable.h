#pragma once

#include <string>
#include <string_view>

// Users' text stays text: it cannot move a terminal's cursor, forge a line of a log or run in a spreadsheet.

namespace takens {

// Escapes control characters, invisible ones and invalid UTF-8, as \n, \x1b or \u202e. Harmless to apply
// twice.
std::string Printable(std::string_view text);

// Printable, in double quotes and cut short if long: for naming a user's text in a message.
std::string Quoted(std::string_view text);

// Printable, as one CSV field. Text that a spreadsheet would take for a formula gets a leading apostrophe.
std::string CsvField(std::string_view text);

}  // namespace takens

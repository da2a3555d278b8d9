#include "file_flags.h"

#include <fmt/format.h>

#include <filesystem>
#include <span>

#include "config/forecast_settings.h"
#include "console/output.h"
#include "console/wording.h"
#include "table/local_number.h"
#include "table/row_splitter.h"
#include "table/table_file.h"
#include "text/ascii.h"
#include "text/printable.h"

namespace takens::cli {
namespace {

std::vector<std::string> SplitAtCommas(std::string_view text) {
  std::vector<std::string> parts;
  do {
    parts.emplace_back(ConsumeWhile(text, [](char c) { return c != ','; }));
  } while (Consume(text, ","));
  return parts;
}

char ToSeparator(const std::string& word) {
  if (word == "tab" || word == "\\t") return '\t';
  if (word == "space") return ' ';
  if (word == "none") return kNoSeparator;
  if (word.size() != 1 || word == "\"") throw std::invalid_argument("give one character, tab, space or none");
  return word[0];
}

}  // namespace

void FileFlags::AddTo(Command& command) {
  command.Argument("FILE", "A table of readings, such as a CSV file; - for standard input", path_,
                   /*required=*/false);
  command.Group("Reading the file (needed only where it leaves doubt)");
  command.Repeated("--column", "NAME|NUMBER", "The column of readings, counted from 1",
                   [this](const std::string& word) {
                     if (!options_.column.empty())
                       throw std::invalid_argument("give one column; for another, run the command again");
                     options_.column = word;
                   });
  command.Repeated("--where", "COLUMN=TEXT",
                   "Only the rows of one sensor, in a table that holds several; repeatable",
                   [this](const std::string& word) {
                     const size_t equals = word.find('=');
                     if (equals == 0 || equals == std::string::npos)
                       throw std::invalid_argument("give a column and a text, as in sensor=tank1");
                     options_.where.push_back({word.substr(0, equals),
                                               std::string(Trim(std::string_view(word).substr(equals + 1)))});
                   });
  command.Switch("--one-sensor", "The rows are one series, though a column's labels take turns",
                 options_.one_sensor);
  command.Flag("--time-column", "A[,B...]", "The column of times, several to be joined, or none",
               [this](const std::string& word) { options_.time_columns = SplitAtCommas(word); });
  command.Flag("--time-format", "FMT",
               "Such as '%d/%m/%Y %H:%M'; or dmy, mdy, ymd; or s, ms, us, ns; or excel",
               options_.time_format);
  command.Flag("--timezone", "ZONE", std::string(kTimezoneHelp), [this](const std::string& word) {
    options_.zone = TimeZone::Load(word);
    if (!options_.zone)
      throw std::invalid_argument(Quoted(word) +
                                  " is no time zone; give one such as Europe/Berlin or +02:00");
  });
  command.List("--missing", "TEXT", "Cells that mean \"no reading\", such as -9999 or ERR", missing_);
  command.Flag("--separator", "CHAR", "What separates the columns: a character, tab, space or none",
               [this](const std::string& word) { options_.separator = ToSeparator(word); });
  command.Flag("--decimal", "MARK", "The decimal mark: . or ,", [this](const std::string& word) {
    if (word != "." && word != ",") throw std::invalid_argument("give . or ,");
    options_.decimal_mark = word[0];
  });
}

// In "--missing -200 tank.csv", the list has taken the file's name too.
std::string FileFlags::path() const {
  if (!path_.empty()) return path_;
  if (missing_.size() < 2) throw std::invalid_argument("name a FILE to read, or - for standard input");
  return missing_.back();
}

TableOptions FileFlags::options() const {
  TableOptions options = options_;
  options.on_doubt = [](const std::string& doubt) { Warn(doubt); };
  for (const std::string& word :
       std::span(missing_).first(missing_.size() - (path_.empty() && !missing_.empty()))) {
    options.missing.push_back(word);
    if (ParseLocalNumber(word)) continue;
    for (std::string& part : SplitAtCommas(word)) options.missing.push_back(std::move(part));
  }
  return options;
}

std::string FileFlags::title() const {
  std::string title = path() == "-" ? "Standard input" : std::filesystem::path(path()).filename().string();
  for (const RowFilter& filter : options_.where) title += ", " + filter.text;
  if (!options_.column.empty()) title += ", " + options_.column;
  return title;
}

std::string FileFlags::stream_name() const {
  return path() == "-" ? "stdin" : std::filesystem::path(path()).stem().string();
}

void FileFlags::RefuseToOverwrite(const std::string& flag, const std::string& output) const {
  std::error_code absent;
  if (std::filesystem::equivalent(path(), output, absent))
    throw std::invalid_argument(flag + " would overwrite the file being read");
}

Recording FileFlags::Read(bool quiet) const {
  TableFile file(path(), options());
  Recording series = file.ReadAll();
  if (!quiet) Note(fmt::format("Read {} from {}.", Counted(series.values.size(), "row"), file.Describe()));
  return series;
}

}  // namespace takens::cli

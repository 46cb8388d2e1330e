#include "rebalance/policy/prices.h"

#include <algorithm>
#include <cctype>
#include <charconv>

#include "base/text.h"
#include "syntax/config_file.h"
#include "syntax/csv.h"
#include "syntax/limits.h"
#include "syntax/text_source.h"

namespace stowage {
namespace {

constexpr std::string_view kPriceExample = "write the price of one hour, like 0.192";

// As a spreadsheet shows money: "$1,234.50", "0,192 €". A comma before three digits could be either kind of mark,
// unless the number starts with 0 or the table is one whose numbers have decimal commas.
std::optional<double> ParseMoney(std::string_view text, bool expects_decimal_comma) {
  for (const std::string_view unit : {"US$", "USD", "EUR", "GBP", "$", "€", "£", "¥", "\x80", "\xa3"}) {
    if (text.starts_with(unit)) text = Trim(text.substr(unit.size()));
    if (text.ends_with(unit)) text = Trim(text.substr(0, text.size() - unit.size()));
  }
  std::string number(text);
  // Spaces may part the thousands, and the comma is then a decimal one.
  if (const size_t space = number.rfind(' '); space != std::string::npos) {
    if (std::min(number.find_first_of(".,", space), number.size()) - space != 4) return std::nullopt;
    std::erase(number, ' ');
    expects_decimal_comma = true;
  }
  const size_t comma = number.rfind(',');
  const size_t point = number.rfind('.');
  if (comma == std::string::npos) return ParsePrice(number);
  if (point != std::string::npos && point > comma) {
    std::erase(number, ',');
    return ParsePrice(number);
  }
  if (point == std::string::npos && number.size() - comma == 4 && !number.starts_with("0,") && !expects_decimal_comma)
    return std::nullopt;
  std::erase(number, '.');
  std::ranges::replace(number, ',', '.');
  return ParsePrice(number);
}

bool Mentions(std::string heading, std::initializer_list<std::string_view> words) {
  for (char& letter : heading) letter = static_cast<char>(std::tolower(static_cast<unsigned char>(letter)));
  return std::ranges::any_of(words, [&](std::string_view word) { return heading.find(word) != std::string::npos; });
}

struct PriceColumns {
  size_t type = 0;
  size_t price = 1;
};

Result<PriceColumns> FindPriceColumns(const CsvTable::Row& header, std::string_view origin) {
  const auto is_for_longer = [](const std::string& heading) {
    return Mentions(heading, {"month", "year", "annual", "daily", "day", "week"});
  };
  const auto columns_with = [&](std::initializer_list<std::string_view> words) {
    std::vector<size_t> found;
    for (size_t i = 0; i < header.cells.size(); ++i) {
      if (Mentions(header.cells[i], words) && !is_for_longer(header.cells[i])) found.push_back(i);
    }
    return found;
  };
  std::vector<size_t> prices = columns_with({"hour", "/h"});
  if (prices.empty()) prices = columns_with({"price", "cost", "usd", "eur"});
  if (prices.empty() && header.cells.size() == 2 && !is_for_longer(header.cells[1])) prices = {1};
  if (prices.size() != 1) {
    return Fail(R"({}:{}: {} price of an hour; keep one, with the heading "hourly price")", origin, header.line,
                prices.empty() ? "no column holds the" : "several columns could hold the");
  }
  for (std::vector<size_t> types :
       {columns_with({"instance type", "instance_type", "instance-type", "instancetype"}), columns_with({"api name"}),
        columns_with({"type"}), columns_with({"instance", "machine", "sku", "size", "name"})}) {
    std::erase(types, prices[0]);
    if (types.size() == 1) return PriceColumns{types[0], prices[0]};
  }
  if (header.cells.size() == 2) return PriceColumns{1 - prices[0], prices[0]};
  return Fail(R"({}:{}: give one column the heading "instance type")", origin, header.line);
}

Result<Prices> ReadPriceTable(std::string_view text, std::string_view origin) {
  STOWAGE_ASSIGN(const CsvTable table, ParseCsv(text, origin));
  std::span<const CsvTable::Row> rows = table.rows;
  // A sheet may have a title above its table.
  const auto is_title = [](const CsvTable::Row& row) {
    return std::ranges::all_of(std::span(row.cells).subspan(1), &std::string::empty);
  };
  while (!rows.empty() && is_title(rows[0])) rows = rows.subspan(1);
  if (rows.empty()) return Prices();
  PriceColumns columns;
  size_t width = 2;
  const auto holds_digit = [](const std::string& cell) {
    return cell.find_first_of("0123456789") != std::string::npos;
  };
  if (!holds_digit(rows[0].cells[1]) || Mentions(Join(rows[0].cells, " "), {"type", "price", "cost"})) {
    STOWAGE_ASSIGN(columns, FindPriceColumns(rows[0], origin));
    width = rows[0].cells.size();
    rows = rows.subspan(1);
  }
  Prices prices;
  for (const auto& [line, cells] : rows) {
    if (!std::ranges::all_of(std::span(cells).subspan(std::min(width, cells.size())), &std::string::empty))
      return Fail("{}:{}: has more than {} cells; give each column a heading, and quote a decimal comma", origin, line,
                  width);
    if (cells.size() <= std::max(columns.type, columns.price) || cells[columns.type].empty())
      return Fail("{}:{}: needs an instance type and a price", origin, line);
    const std::string& type = cells[columns.type];
    const std::optional<double> price = ParseMoney(cells[columns.price], table.separator == ';');
    if (!price) return Fail("{}:{}: \"{}\" is not a price; {}", origin, line, cells[columns.price], kPriceExample);
    if (prices.try_emplace(type, *price).first->second != *price)
      return Fail("{}:{}: gives {} a second price; keep one", origin, line, type);
  }
  return prices;
}

bool LooksLikeYaml(std::string_view text) {
  for (std::string_view line : Split(text, "\n")) {
    if (line.starts_with("\xef\xbb\xbf")) line.remove_prefix(3);
    line = Trim(line);
    if (line.empty() || line.starts_with('#')) continue;
    if (line.starts_with('{') || line.starts_with('[') || line.starts_with('-') || line.starts_with('%')) return true;
    return line.find(':') < line.find_first_of(",;");
  }
  return false;
}

Result<Prices> ReadPriceMapping(std::string_view text, std::string_view origin) {
  STOWAGE_ASSIGN(const std::vector<Document> documents, ReadDocuments(OpenMemory(text), origin));
  if (documents.empty()) return Prices();
  if (documents.size() > 1)
    return Fail("{}: write one mapping of instance types to prices, like \"m6i.large: 0.096\"", origin);
  const Field root(documents[0]);
  Prices prices = DecodePrices(root["prices"].IsContainer() ? root["prices"] : root);
  STOWAGE_TRY(root.Status());
  return prices;
}

}  // namespace

std::optional<double> ParsePrice(std::string_view text) {
  constexpr double kDearest = 1e6;
  text = Trim(text);
  double price = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), price);
  if (error != std::errc() || end != text.data() + text.size() || !(price >= 0 && price <= kDearest))
    return std::nullopt;
  return price;
}

Prices DecodePrices(Field mapping) {
  Prices prices;
  for (const Field entry : mapping.Members()) {
    const std::optional<double> price = ParseMoney(entry.Text(), false);
    if (!price) entry.Reject("\"{}\" is not a price; {}", entry.Text(), kPriceExample);
    if (price && prices.try_emplace(std::string(entry.key()), *price).first->second != *price)
      entry.Reject("has a second price; keep one");
  }
  return prices;
}

Result<Prices> ReadPrices(std::unique_ptr<ByteSource> bytes, std::string_view origin) {
  constexpr size_t kLargest = 4 * limits::kMiB;
  const auto with_origin = [&](const Error& error) { return Error{fmt::format("{}: {}", origin, error.message)}; };
  STOWAGE_ASSIGN(const std::unique_ptr<ByteSource> source, OpenText(std::move(bytes)).map_error(with_origin));
  STOWAGE_ASSIGN(const std::string text, ReadUpTo(*source, kLargest + 1).map_error(with_origin));
  if (text.size() > kLargest)
    return Fail("{}: is over {} MiB, which is the limit for prices", origin, kLargest / limits::kMiB);
  if (text.find('\0') != std::string::npos) return Fail("{}: is not text; save the sheet as CSV", origin);
  STOWAGE_ASSIGN(Prices prices, LooksLikeYaml(text) ? ReadPriceMapping(text, origin) : ReadPriceTable(text, origin));
  if (prices.empty())
    return Fail("{}: holds no prices; write a line like \"m6i.large,0.096\" for each instance type", origin);
  return prices;
}

}  // namespace stowage

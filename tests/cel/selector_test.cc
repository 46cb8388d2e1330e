#include "dra/selector.h"

#include <gmock/gmock.h>

namespace stowage::dra {
namespace {

using testing::HasSubstr;

SliceDevice Card(int index = 2, std::string model = "H100") {
  using Type = Attribute::Type;
  return {.name = "gpu",
          .attributes = {{"index", Type::kInt, std::to_string(index)},
                         {"model", Type::kString, std::move(model)},
                         {"shared", Type::kBool, "true"},
                         {"version", Type::kVersion, "9.1.0-rc.2"},
                         {"pci.io/root", Type::kString, "0000:10"}},
          .capacity = {{.name = "memory", .value = *Quantity::Parse("80Gi")}}};
}

// "true", "false" or the error. `a` stands for the attributes of the driver's own domain.
std::string Outcome(const std::string& expression) {
  DeviceSelector selector("cel.bind(a, device.attributes['gpu.io'], " + expression + "\n)");
  const DeviceSelector::Answer& answer = selector.Judge("gpu.io", Card());
  return answer.error.empty() ? fmt::format("{}", answer.selects) : answer.error;
}

TEST(Cel, TheseHold) {
  for (const char* expression : {
           "device.driver == 'gpu.io' && a.shared && a.index in [1, 2] // A comment.",
           "device.attributes['pci.io'].root.startsWith('0000') && !has(a.root)",
           "size(device.attributes['none.io']) == 0 && !('none.io' in device.attributes)",
           "a.?absent.orValue(7) == 7 && a[?'index'].hasValue()",
           "0x10 == 16 && 2u == 2 && 2.0 == 2 && 1 < 1.5 && 7 / 2 == 3 && -7 % 2 == -1",
           "a.index != '2' && a.shared != 1",
           "(a.absent || true) && !(a.absent && false) && [1, 0].exists(n, 1 / (1 - n) == 1)",
           "[1, 2, 3].filter(n, n > 1).map(n, n * 2) == [4, 6] && [1, 2].exists_one(n, n == 2)",
           "a.all(name, name.size() > 4) && {'k': 1}.k == 1",
           "cel.bind(never, 1 / 0, true)",
           "int('12') == 12 && double(1) == 1.0 && string(a.index) == '2'",
           "sets.contains([1, 2], [2]) && !sets.intersects([1], [2])",
           R"(a.model.matches(r'^H\d+$') && a.model.find('[0-9]+') == '100')",
           R"('é\u00e9x'.charAt(2) == 'x' && 'ééx'.indexOf('x') == 2 && 'aba'.lastIndexOf('a') == 2)",
           "' A,b '.trim().lowerAscii().split(',') == ['a', 'b'] && 'abc'.substring(1).replace('b', 'x') == 'xc'",
           "device.capacity['gpu.io'].memory.compareTo(quantity('81920Mi')) == 0",
           "quantity('1.5').add(quantity('500m')).sub(1).asInteger() == 1 && !isQuantity('1 Gi')",
           "a.version.isLessThan(semver('9.1.0')) && a.version.isGreaterThan(semver('9.1.0-rc.1'))",
           "a.version.minor() == 1",
           "!isSemver('v1.2') && semver('v01.2', true) == semver('1.2.0')",
       }) {
    EXPECT_EQ(Outcome(expression), "true") << expression;
    EXPECT_EQ(Outcome(std::string("!(") + expression + "\n)"), "false") << expression;
  }
}

TEST(Cel, TheseAreErrors) {
  const std::pair<std::string, const char*> cases[] = {
      {"a.absent", "CEL runtime error: no such key: absent"},
      {"a.absent || false", "no such key"},
      {"9223372036854775807 + a.index > 0", "overflow"},
      {"1 / (a.index - 2) > 0", "division by zero"},
      {"a.index + 1.0 > 0", "no such overload"},
      {"a.version < semver('1.0.0')", "no such overload"},
      {"[1][a.index] == 1", "out of bounds"},
      {"a.index", "could not be converted to bool"},
      {"a.index = 2", "CEL compile error: 1:50: write == to compare"},
      {"isIP(a.model)", "CEL compile error: 1:42: Stowage has no function isIP"},
      {"a.model.matches('(')", "error parsing regexp"},
      {std::string(400, '(') + "true" + std::string(400, ')'), "nested over 250 deep"},
      {"'" + std::string(11'000, 'x') + "' == ''", "longer than 10240 bytes"},
      {"cel.bind(l, '" + std::string(200, 'x') + "'.split(''), l.all(x, l.all(y, l.all(z, true))))", "cost limit"},
  };
  for (const auto& [expression, error] : cases) EXPECT_THAT(Outcome(expression), HasSubstr(error));
}

TEST(Cel, RunsOnceForTheDevicesThatAgreeOnWhatItReads) {
  DeviceSelector selector("device.attributes['gpu.io'].model == 'H100' || device.attributes['gpu.io'].index == 1");
  for (int index = 0; index < 8; ++index) EXPECT_TRUE(selector.Judge("gpu.io", Card(index)).selects);
  EXPECT_EQ(selector.evaluations(), 1U);
  for (int index = 0; index < 8; ++index) EXPECT_EQ(selector.Judge("gpu.io", Card(index, "L4")).selects, index == 1);
}

}  // namespace
}  // namespace stowage::dra

#include "kube/credentials.h"

#include <gmock/gmock.h>

#include "kube/subprocess.h"
#include "kube/support/scratch_folder.h"

namespace stowage {
namespace {

using namespace std::chrono_literals;

UserCredentials UserWithScript(const std::string& script) {
  return {.exec = ExecPlugin{.api_version = "client.authentication.k8s.io/v1",
                             .command = "sh",
                             .args = {"-c", script},
                             .env = {{"PREFIX", "from-env"}},
                             .may_prompt = false}};
}

TEST(Credentials, ARotatedTokenIsPickedUpWithinAMinuteOrWhenTheOldOneIsRefused) {
  const ScratchFolder folder;
  Credentials credentials({.token_file = folder.Write("token", "one\n")});
  const Instant start = Clock::now();
  EXPECT_EQ(credentials.Current(start).value()->token, "one");
  folder.Write("token", "two");
  EXPECT_EQ(credentials.Current(start + 59s).value()->token, "one");
  EXPECT_EQ(credentials.Current(start + 60s).value()->token, "two");
  folder.Write("token", "three");
  credentials.Refused(*credentials.Current(start + 61s).value());
  EXPECT_EQ(credentials.Current(start + 61s).value()->token, "three");
  folder.Write("token", "");
  EXPECT_EQ(credentials.Current(start + 1h).value()->token, "three");
}

TEST(Credentials, APluginRunsAgainOnlyWhenItsAnswerExpires) {
  const std::string status =
      fmt::format(R"({{"token": "'$PREFIX-$$'", "expirationTimestamp": "{}"}})", FormatTime(WallTime() + 10min));
  Credentials credentials(UserWithScript("echo '{\"status\": " + status + "}'"));
  const Instant start = Clock::now();
  const std::string first = credentials.Current(start).value()->token;
  EXPECT_THAT(first, testing::StartsWith("from-env-"));
  EXPECT_EQ(credentials.Current(start + 9min).value()->token, first);
  EXPECT_NE(credentials.Current(start + 10min).value()->token, first);
}

TEST(Credentials, FailuresSayWhatWentWrongWithoutQuotingASecret) {
  const std::pair<UserCredentials, std::string_view> cases[] = {
      {UserWithScript("echo hunter2; exit 3"), "exited with status 3"},
      {UserWithScript("echo hunter2"), "not valid JSON"},
      {UserWithScript("echo {}"), "neither status.token"},
      {UserWithScript("yes hunter2"), "printed over 1 MiB"},
      {{.exec = ExecPlugin{.command = "/nonexistent/login", .install_hint = "Install it"}}, "directory. Install it"},
      {{.token = "hunter2\nmore"}, "line break"},
      {{.key = {.data = "hunter2"}}, "must be given together"},
  };
  for (const auto& [user, error] : cases) {
    SCOPED_TRACE(error);
    const auto credential = Credentials(user).Current();
    ASSERT_FALSE(credential);
    EXPECT_THAT(credential.error().message, testing::HasSubstr(error));
    EXPECT_THAT(credential.error().message, testing::Not(testing::HasSubstr("hunter2")));
  }
}

TEST(Subprocess, AProgramThatHangsIsEnded) {
  const Result<std::string> output = CaptureOutput({.argv = {"sleep", "600"}, .time_limit = 50ms});
  ASSERT_FALSE(output);
  EXPECT_THAT(output.error().message, testing::HasSubstr("gave no answer"));
}

}  // namespace
}  // namespace stowage

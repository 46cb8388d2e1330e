# Builds the page's own files into stowage_report, as string constants.
foreach(part html css js)
  file(READ ${CMAKE_CURRENT_LIST_DIR}/page.${part} page_${part})
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${CMAKE_CURRENT_LIST_DIR}/page.${part})
endforeach()
file(CONFIGURE OUTPUT generated/page_assets.h @ONLY CONTENT [[
#pragma once
#include <string_view>
namespace stowage {
inline constexpr std::string_view kPageHtml = R"asset(@page_html@)asset";
inline constexpr std::string_view kPageCss = R"asset(@page_css@)asset";
inline constexpr std::string_view kPageJs = R"asset(@page_js@)asset";
}
]])
target_include_directories(stowage_report PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/generated)

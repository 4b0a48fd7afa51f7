# Joins the files of page/ into report_page.cpp, again whenever one of them changes.

function(read_page_files variable)
  set(joined "")
  foreach(name ${ARGN})
    set(path ${CMAKE_CURRENT_FUNCTION_LIST_DIR}/page/${name})
    set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${path})
    file(READ ${path} text)
    string(APPEND joined "${text}")
  endforeach()
  set(${variable} "${joined}" PARENT_SCOPE)
endfunction()

read_page_files(STYLE style.css)
read_page_files(SCRIPT elements.js charts.js layout.js topics.js articles.js replies.js training.js
                evaluation.js figures.js main.js)
read_page_files(html page.html)
string(CONFIGURE "${html}" PAGE @ONLY)
configure_file(${CMAKE_CURRENT_LIST_DIR}/page.cpp.in report_page.cpp @ONLY)

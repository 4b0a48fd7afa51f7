# The targets that users link. They carry no warning, -march or fast-math flags.

include(${CMAKE_CURRENT_LIST_DIR}/Dependencies.cmake)

# A component, topiccomment::NAME. Each is exported by itself, so that a user of one needs no other's
# dependencies. It must come after those that it links.
function(topiccomment_library name type)
  topiccomment_find_dependencies(${name} problem)
  if(problem)
    message(FATAL_ERROR "${problem} docs/library.md says how to leave a component out.")
  endif()
  set(topiccomment_components ${topiccomment_components} ${name} PARENT_SCOPE)
  add_library(topiccomment_${name} ${type} ${ARGN})
  add_library(topiccomment::${name} ALIAS topiccomment_${name})
  set_target_properties(topiccomment_${name} PROPERTIES EXPORT_NAME ${name})
endfunction()

set(topiccomment_components "")

# Autograd, models and search.
topiccomment_library(core INTERFACE)
target_compile_features(topiccomment_core INTERFACE cxx_std_20)
target_include_directories(
  topiccomment_core INTERFACE $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>
                              $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>)
target_link_libraries(topiccomment_core INTERFACE Eigen3::Eigen Threads::Threads)

if(TOPICCOMMENT_CORE_ONLY)
  return()
endif()

if(TOPICCOMMENT_READERS)
  topiccomment_library(readers INTERFACE)
  target_compile_definitions(topiccomment_readers INTERFACE TOPICCOMMENT_HAS_READERS)
  target_link_libraries(
    topiccomment_readers
    INTERFACE topiccomment::libcsv ZLIB::ZLIB EXPAT::EXPAT LibXml2::LibXml2 topiccomment::md4c_html
              topiccomment::md4c topiccomment::libyaml topiccomment::zstd)
endif()

if(TOPICCOMMENT_UNICODE)
  topiccomment_library(unicode INTERFACE)
  target_compile_definitions(topiccomment_unicode INTERFACE TOPICCOMMENT_HAS_UNICODE)
  target_link_libraries(topiccomment_unicode INTERFACE topiccomment::core ICU::uc ICU::data
                                                       topiccomment::snowball)
endif()

# All of the above, with files and the Commenter.
list(TRANSFORM topiccomment_components PREPEND topiccomment:: OUTPUT_VARIABLE parts)
topiccomment_library(topiccomment INTERFACE)
target_link_libraries(topiccomment_topiccomment INTERFACE ${parts} nlohmann_json::nlohmann_json
                                                          topiccomment::xxhash Iconv::Iconv)

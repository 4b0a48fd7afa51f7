# For CPack: a .deb of everything that is installed, and a source archive.

set(CPACK_GENERATOR DEB)
set(CPACK_STRIP_FILES ON)
set(CPACK_PACKAGE_CONTACT "The topiccomment project")
set(CPACK_PACKAGE_DESCRIPTION
    "A header-only C++20 library, a command-line program and a short course on neural
topic models, comment retrieval and generated replies.")
set(CPACK_RESOURCE_FILE_LICENSE ${PROJECT_SOURCE_DIR}/LICENSE)
set(CPACK_VERBATIM_VARIABLES ON)
set(CPACK_TOPICCOMMENT_NATIVE ${TOPICCOMMENT_NATIVE})
set(CPACK_PROJECT_CONFIG_FILE ${CMAKE_CURRENT_LIST_DIR}/WarnIfNative.cmake)

# dpkg-shlibdeps finds what the program needs. These are what the headers need.
set(depends "libeigen3-dev (>= 3.4)")
if(TARGET topiccomment::topiccomment)
  list(APPEND depends "nlohmann-json3-dev (>= 3.10)" libxxhash-dev)
endif()
if(TARGET topiccomment::unicode)
  list(APPEND depends libicu-dev libstemmer-dev)
endif()
if(TARGET topiccomment::readers)
  list(APPEND depends libcsv-dev zlib1g-dev libexpat1-dev libxml2-dev libmd4c-dev libmd4c-html0-dev
       libyaml-dev libzstd-dev)
endif()
if(TARGET topiccomment::mpi)
  list(APPEND depends libopenmpi-dev)
endif()
list(JOIN depends ", " CPACK_DEBIAN_PACKAGE_DEPENDS)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_PACKAGE_SUGGESTS "g++ (>= 4:12), cmake (>= 3.22), pkgconf")
set(CPACK_DEBIAN_PACKAGE_SECTION science)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)

set(CPACK_SOURCE_GENERATOR TGZ)
set(CPACK_SOURCE_PACKAGE_FILE_NAME ${PROJECT_NAME}-${PROJECT_VERSION})
# Patterns meet whole paths, so they are tied to the root: the checkout may itself lie in a build/.
string(REGEX REPLACE "[][.*+?^$()|\\]" "\\\\\\0" root "${PROJECT_SOURCE_DIR}")
set(CPACK_SOURCE_IGNORE_FILES
    "^${root}/(build|dist|\\.git|\\.gpu-deps|\\.[a-z]+_cache|CMakeUserPresets\\.json)(/|$)"
    "/(__pycache__|course-output)(/|$)")
if(NOT PROJECT_BINARY_DIR STREQUAL PROJECT_SOURCE_DIR)
  string(REGEX REPLACE "[][.*+?^$()|\\]" "\\\\\\0" root "${PROJECT_BINARY_DIR}")
  list(APPEND CPACK_SOURCE_IGNORE_FILES "^${root}(/|$)")
endif()

include(CPack)

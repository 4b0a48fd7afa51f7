# topiccomment.pc, topiccomment-core.pc and topiccomment-precompiled.pc, for builds without CMake.

function(topiccomment_pkg_config name)
  cmake_parse_arguments(PARSE_ARGV 1 pc "" "" "REQUIRES;CFLAGS;LIBS")
  list(JOIN pc_REQUIRES ", " pc_REQUIRES)
  list(JOIN pc_CFLAGS " " pc_CFLAGS)
  list(JOIN pc_LIBS " " pc_LIBS)
  file(RELATIVE_PATH headers ${CMAKE_INSTALL_FULL_LIBDIR}/pkgconfig ${CMAKE_INSTALL_FULL_INCLUDEDIR})
  configure_file(cmake/topiccomment.pc.in ${name}.pc @ONLY)
  install(FILES ${PROJECT_BINARY_DIR}/${name}.pc DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig
          COMPONENT library)
endfunction()

topiccomment_pkg_config(topiccomment-core REQUIRES "eigen3 >= 3.4" CFLAGS [[-I${includedir}]]
                        LIBS -pthread)

if(TARGET topiccomment::topiccomment)
  set(parts REQUIRES "topiccomment-core = ${PROJECT_VERSION}" "nlohmann_json >= 3.10" libxxhash)
  if(Iconv_LIBRARY)
    list(APPEND parts LIBS -liconv)
  endif()
  if(TOPICCOMMENT_READERS)
    list(APPEND parts REQUIRES zlib expat libxml-2.0 yaml-0.1 libzstd
         CFLAGS -DTOPICCOMMENT_HAS_READERS LIBS -lcsv -lmd4c-html -lmd4c)
  endif()
  if(TOPICCOMMENT_UNICODE)
    list(APPEND parts REQUIRES icu-uc CFLAGS -DTOPICCOMMENT_HAS_UNICODE LIBS -lstemmer)
  endif()
  topiccomment_pkg_config(topiccomment ${parts})
endif()

if(TARGET topiccomment::precompiled)
  set(libs [[-L${pcfiledir}/..]] -ltopiccomment)
  if(TOPICCOMMENT_CUDA AND NOT BUILD_SHARED_LIBS)
    get_target_property(cublas CUDA::cublas IMPORTED_LOCATION)
    get_filename_component(toolkit ${cublas} DIRECTORY)
    list(APPEND libs -ltopiccomment_cuda -L${toolkit} -Wl,-rpath,${toolkit} -lcublas -lcudart_static -ldl -lrt)
  endif()
  topiccomment_pkg_config(topiccomment-precompiled REQUIRES "topiccomment = ${PROJECT_VERSION}"
                          CFLAGS -DTOPICCOMMENT_PRECOMPILED LIBS ${libs})
endif()

# Copies what `library` needs into the package, but for the C and C++ runtimes and CUDA.

file(GET_RUNTIME_DEPENDENCIES LIBRARIES ${library} RESOLVED_DEPENDENCIES_VAR needed
     PRE_EXCLUDE_REGEXES "^ld-linux" "^lib(c|m|dl|rt|pthread|gcc_s|stdc\\+\\+)\\.so" "^libcu(da|blas)")
foreach(path ${needed})
  # Under the name that is asked for, since a wheel can hold no links.
  get_filename_component(name ${path} NAME)
  file(REAL_PATH ${path} real)
  file(COPY_FILE ${real} ${CMAKE_INSTALL_PREFIX}/topiccomment/lib/${name})
endforeach()

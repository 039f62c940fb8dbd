find_package(Python 3.10 REQUIRED COMPONENTS Interpreter Development.Module)
execute_process(COMMAND ${Python_EXECUTABLE} -m nanobind --cmake_dir
                OUTPUT_VARIABLE nanobind_ROOT OUTPUT_STRIP_TRAILING_WHITESPACE)
find_package(nanobind 3.1 CONFIG REQUIRED)

file(GLOB sources CONFIGURE_DEPENDS *.cpp)
nanobind_add_module(mxtc_python NB_SUPPRESS_WARNINGS ${sources})
target_link_libraries(mxtc_python PRIVATE mxtc_tensors TBB::tbb)
target_compile_definitions(mxtc_python PRIVATE MXTC_VERSION="${PROJECT_VERSION}")
if(LINUX)
  # The libraries' symbols stay private, so that they meet no other copy in the same process.
  target_link_options(mxtc_python PRIVATE LINKER:--exclude-libs,ALL)
endif()

# With PYTHONPATH=build/python, the package works from the build tree.
set(package ${PROJECT_BINARY_DIR}/python/mxtc)
set_target_properties(mxtc_python PROPERTIES OUTPUT_NAME _core LIBRARY_OUTPUT_DIRECTORY ${package})
if(SKBUILD)
  install(TARGETS mxtc_python LIBRARY DESTINATION mxtc)
else()
  file(MAKE_DIRECTORY ${package})
  file(GLOB files CONFIGURE_DEPENDS mxtc/*.py mxtc/*.pyi mxtc/py.typed)
  foreach(file IN LISTS files)
    cmake_path(GET file FILENAME name)
    file(CREATE_LINK ${file} ${package}/${name} SYMBOLIC)
  endforeach()
endif()

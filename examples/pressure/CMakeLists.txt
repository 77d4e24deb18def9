cmake_minimum_required(VERSION 3.25)
project(pressure LANGUAGES CXX)

find_package(carom 0.1 REQUIRED)
add_executable(pressure pressure.cpp)
target_link_libraries(pressure PRIVATE carom::carom)

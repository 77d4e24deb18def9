cmake_minimum_required(VERSION 3.25)
project(thermostat LANGUAGES CXX)

find_package(carom 0.1 REQUIRED)
add_executable(thermostat thermostat.cpp)
target_link_libraries(thermostat PRIVATE carom::carom)

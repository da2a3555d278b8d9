# cmake -DNAME=constant -DFILES=a;b -DOUTPUT=file.cc -P embed.cmake
foreach(file IN LISTS FILES)
  file(READ ${file} part)
  string(APPEND text "${part}\n")
endforeach()
string(REGEX REPLACE "//# sourceMappingURL=[^\n]*" "" text "${text}")
file(WRITE ${OUTPUT}
  "#include \"web/assets.h\"\n"
  "using std::operator\"\"sv;\n"
  "constinit const std::string_view takens::${NAME} = R\"embedded(${text})embedded\"sv;\n")

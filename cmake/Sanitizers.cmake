# Every target gets every check of TAKENS_SANITIZE, unless its property CHECKS is "heap" or "none".
set(every_check
  -fsanitize=${TAKENS_SANITIZE} -fno-sanitize-recover=all -D_GLIBCXX_ASSERTIONS -fno-omit-frame-pointer -O1 -g1)
if(TAKENS_SANITIZE MATCHES "thread")
  # With that macro, protobuf's headers give a map another layout than its library has. The warning is of Asio's
  # fences, which serve one thread here.
  list(APPEND every_check -U__SANITIZE_THREAD__ -D_GLIBCXX_TSAN=1 -Wno-tsan)
endif()

# Checks of the stack and of pointers keep Eigen's temporaries in memory, and make it 50 times slower.
set(heap_checks "")
if(TAKENS_SANITIZE MATCHES "address")
  set(heap_checks -fsanitize=address,bounds,integer-divide-by-zero,shift,float-cast-overflow
    -fno-sanitize-recover=all -fno-sanitize-address-use-after-scope -g1
    $<IF:$<CXX_COMPILER_ID:GNU>,--param=asan-stack=0,-mllvm=-asan-stack=0>)
endif()

set(checks $<TARGET_PROPERTY:CHECKS>)
add_compile_options("$<$<STREQUAL:${checks},heap>:${heap_checks}>" "$<$<STREQUAL:${checks},>:${every_check}>")
add_link_options(-fsanitize=${TAKENS_SANITIZE})

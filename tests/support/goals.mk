$(TESTS): $(BUILD)/tests/support/shortage.o $(BUILD)/tests/support/job_system.o

# Only the default allocator, in heap.o, may use these, or what calls them out of sight.
HEAP_CALLS := (m|c|re)alloc|reallocarray|aligned_alloc|posix_memalign|mmap|strn?dup|qsort(_r)?
HEAP_CALLS := $(HEAP_CALLS)|(__)?v?asprintf(_chk)?|getline|(__)?getdelim|open_memstream
.PHONY: test-allocator
test: test-allocator
test-allocator: $(STATIC)
	@symbols=$$(nm -Au $<) && \
	    ! echo "$$symbols" | grep -v ':heap.o: *U malloc$$' | grep -E ' U ($(HEAP_CALLS))$$'

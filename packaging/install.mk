# The shared library, and what C and C++ callers install. With MinGW as CC, all of it is for Windows.

VERSION := 0.1.0
MAJOR   := $(firstword $(subst ., ,$(VERSION)))
PREFIX  ?= /usr/local
ROOT     = $(DESTDIR)$(PREFIX)
DIST    := cueig-$(VERSION)-$(SYSTEM)-$(firstword $(subst -, ,$(TARGET)))
FILL_IN  = sed 's/@VERSION@/$(VERSION)/; s/@MAJOR@/$(MAJOR)/; s/@SYSTEM_LIBS@/$(SYSTEM_LIBS)/'

ifeq ($(SYSTEM),windows)
SHARED := $(BUILD)/cueig.dll
else
SHARED := $(BUILD)/libcueig.so.$(VERSION)
SYSTEM_LIBS := -ldl -lm -lpthread
endif

.PHONY: shared install dist

shared: $(SHARED) ## Build libcueig.so, or cueig.dll and its import library

install: library shared ## Install the libraries, header, pkg-config file and CMake package under PREFIX
	install -D -m 644 -t "$(ROOT)/include" cuda/cueig.h
	install -D -m 644 -t "$(ROOT)/share/doc/cueig" LICENSE
	install -D -m 644 -t "$(ROOT)/lib" $(BUILD)/libcueig.a
	install -D -m 644 -t "$(ROOT)/lib/cmake/cueig" packaging/cueig-config.cmake
	install -d "$(ROOT)/lib/pkgconfig"
	$(FILL_IN) packaging/cueig-config-version.cmake.in >"$(ROOT)/lib/cmake/cueig/cueig-config-version.cmake"
	$(FILL_IN) packaging/cueig.pc.in >"$(ROOT)/lib/pkgconfig/cueig.pc"
ifeq ($(SYSTEM),windows)
	install -D -t "$(ROOT)/bin" $(SHARED)
	install -m 644 -t "$(ROOT)/lib" $(BUILD)/libcueig.dll.a $(BUILD)/cueig.def
else
	install -t "$(ROOT)/lib" $(SHARED)
	ln -sf $(notdir $(SHARED)) "$(ROOT)/lib/libcueig.so.$(MAJOR)"
	ln -sf libcueig.so.$(MAJOR) "$(ROOT)/lib/libcueig.so"
endif

dist: library shared ## Pack what install installs, as a .tar.gz that can be unpacked anywhere
	rm -rf $(BUILD)/$(DIST)
	$(MAKE) install DESTDIR= PREFIX=$(BUILD)/$(DIST)
	tar -czf $(BUILD)/$(DIST).tar.gz --owner=0 --group=0 -C $(BUILD) $(DIST)

# The header's functions and the two legacy ones, one name a line.
$(BUILD)/exports: cuda/cueig.h
	@mkdir -p $(@D)
	{ $(CC) -E -P $< | grep -o 'cueig_[a-z0-9_]*(' | tr -d '('; echo computeEigen; echo vectorAdd; } | \
	  LC_ALL=C sort >$@

$(BUILD)/cueig.map: $(BUILD)/exports
	{ echo '{ global:'; sed 's/$$/;/' $<; echo 'local: *; };'; } >$@

$(BUILD)/cueig.def: $(BUILD)/exports
	{ echo 'LIBRARY cueig.dll'; echo EXPORTS; cat $<; } >$@

$(BUILD)/legacy.o: packaging/legacy.c cuda/cueig.h
	@mkdir -p $(@D)
	$(CC) -std=gnu11 -fPIC $(WARNINGS) $(CFLAGS) -c $< -o $@

# It keeps streams and loaded kernels for the life of the process, so dlclose leaves it in place.
$(BUILD)/libcueig.so.$(VERSION): $(OBJECTS) $(BUILD)/legacy.o $(BUILD)/cueig.map
	$(CC) -shared $(LDFLAGS) -Wl,-soname,libcueig.so.$(MAJOR),--version-script,$(BUILD)/cueig.map \
	  -Wl,-z,defs,-z,nodelete $(filter %.o,$^) $(SYSTEM_LIBS) -o $@

# -static leaves it needing no DLL but Windows's own.
$(BUILD)/cueig.dll: $(OBJECTS) $(BUILD)/legacy.o $(BUILD)/cueig.def
	$(CC) -shared -static $(LDFLAGS) -Wl,--out-implib,$(BUILD)/libcueig.dll.a $^ -o $@

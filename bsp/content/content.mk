# Lets a target follow the content of its inputs, which their times do not show.
#
#   $(call changed,TARGETS,SETTINGS)   those with other inputs or settings than at their last build
#   $(call begin,TARGET)               the command to run before its inputs are read
#   $(call finish,TARGET,SETTINGS,FILES,COMMAND)
#                                      the command to run when it is built from FILES, and from what
#                                      its tools listed in TARGET.d and TARGET.as.d. COMMAND has
#                                      the options that say where they searched.
#   $(call version,PROGRAM)            for SETTINGS
#   $(WARNINGS)                        for the host's compiler. They fail the build only if
#                                      TESSERA_STRICT is set, as by the tests, since every new
#                                      compiler finds more to warn of.

WARNINGS := -Wall -Wextra $(if $(TESSERA_STRICT),-Werror)
CONTENT := sh $(TESSERA)/bsp/content/record.sh
quoted = '$(subst ','\'',$(strip $(1)))'

changed = $(shell $(CONTENT) changed $(call quoted,$(2)) $(1))
begin = : > $(1).sums; : > $(1).d; : > $(1).as.d
finish = $(CONTENT) finish $(call quoted,$(2)) $(1) $(call quoted,$(3)) $(call quoted,$(4))
version = $(wordlist 1,8,$(shell $(1) --version))

#include "trigger.h"

#include "soc.h"

void trigger_high(void) { SOC_REGISTER(SOC_TRIGGER) = 1; }
void trigger_low(void) { SOC_REGISTER(SOC_TRIGGER) = 0; }

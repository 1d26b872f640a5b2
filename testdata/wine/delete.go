// Wine 8 lacks the POSIX deletion that os.RemoveAll tries first, and refuses it with a status that Go
// does not expect. Laid over Go's internal/syscall/windows, this file selects the older way.

package windows

func init() { TestDeleteatFallback = true }

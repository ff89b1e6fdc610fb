# For building learnling into MicroPython's firmware: see docs/boards.md.
include("$(PORT_DIR)/boards/manifest.py")
package("learnling", base_path="device", opt=3)

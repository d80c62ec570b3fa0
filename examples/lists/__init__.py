"""The lists lesson. This file lets `mutator demo` find the others, and is not copied."""

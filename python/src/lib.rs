//! The native part of the Python module.

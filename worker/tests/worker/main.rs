//! One program for all the worker's tests, because each program that links typst is slow to build.

mod mail;
mod printing;
mod settings;
mod shift;
mod specimens;

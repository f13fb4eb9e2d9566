//! Black-box tests of real `gavel` and `redis-server` processes, through the public interface and signals.

mod access;
mod accounts;
mod audit;
mod bad_input;
mod bench;
mod browser;
mod chaos;
mod clerking_commands;
mod compose;
mod data;
mod ebay;
mod faults;
mod imports;
mod limits;
mod links;
mod monitoring;
mod overload;
mod own_site;
mod power_cut;
mod recovery;
mod released;
mod rostrum;
mod standing;
mod timetable;
mod up;
mod whole_sales;

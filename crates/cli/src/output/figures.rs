//! The flags that ask for a report or for the numbers behind its plots.

use std::path::PathBuf;

use tuplewise::OutputFile;
use tuplewise_report::{Page, Plot};

use super::{failure::Failure, files::destination};

#[derive(clap::Args)]
#[command(next_help_heading = "Output")]
pub(crate) struct Figures {
    /// Write one page, which needs no network, with every plot
    #[arg(long, value_name = "FILE.html")]
    report: Option<PathBuf>,
    /// Write each plot to this folder, as CSV and as SVG
    #[arg(long, value_name = "DIR")]
    export: Option<PathBuf>,
}

impl Figures {
    /// Checks, before any work, that both can be written, and that neither is one of the `inputs`.
    pub(crate) fn check(&self, inputs: &[Option<&PathBuf>]) -> Result<(), Failure> {
        if let Some(folder) = &self.export {
            std::fs::create_dir_all(folder).map_err(|error| {
                Failure::Failed(format!("cannot write {}: {error}", folder.display()))
            })?;
            OutputFile::new(folder.join("plot.csv"))?;
        }
        destination("report", self.report.as_ref(), inputs).map(drop)
    }

    /// Each group's plots are exported under its name and their number.
    pub(crate) fn write<'a>(
        &self,
        page: &Page,
        groups: impl IntoIterator<Item = (&'a str, &'a [Plot])>,
    ) -> Result<(), Failure> {
        if let Some(path) = &self.report {
            OutputFile::new(path)?.write(page.to_html().as_bytes())?;
        }
        let Some(folder) = &self.export else {
            return Ok(());
        };
        for (name, plots) in groups {
            for (number, plot) in (1..).zip(plots) {
                OutputFile::new(folder.join(format!("{name}-{number}.csv")))?
                    .write(plot.to_csv().as_bytes())?;
                OutputFile::new(folder.join(format!("{name}-{number}.svg")))?
                    .write(plot.to_svg().as_bytes())?;
            }
        }
        Ok(())
    }
}

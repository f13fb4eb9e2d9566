//! Enquiries, and their photographs. They lie beside the logs and the other files, so that they can be deleted.

use std::io;

use gavel_proto::enquiry::Enquiry;
use redis::Cmd;

use crate::{
    Store, StoreError,
    bundle::{Bundle, BundleError, BundleWriter},
    files::Files,
    format::Queued,
    keys, scripts,
};

const FOLDER: &str = "enquiries";

impl Store {
    /// The latest first.
    pub async fn enquiries(&self) -> Result<Vec<Enquiry>, StoreError> {
        let stored = self.scan::<(String, String)>(Some(keys::ENQUIRIES), "*").await?;
        let mut all: Vec<Enquiry> =
            stored.iter().filter_map(|(_, it)| Enquiry::from_stored(it.as_bytes()).ok()).collect();
        all.sort_by(|one, other| (other.at, &other.id).cmp(&(one.at, &one.id)));
        // A scan may give a field twice.
        all.dedup_by(|one, other| one.id == other.id);
        Ok(all)
    }

    pub async fn enquiry(&self, id: &str) -> Result<Option<Enquiry>, StoreError> {
        let stored: Option<Vec<u8>> = self.query(&Cmd::hget(keys::ENQUIRIES, id)).await?;
        Ok(stored.and_then(|stored| Enquiry::from_stored(&stored).ok()))
    }

    /// False if the house has `most` others. One that it has already stays as it is.
    pub async fn add_enquiry(&self, enquiry: &Enquiry, most: usize) -> Result<bool, StoreError> {
        let script = &scripts::ADD_ENQUIRY;
        self.run(script, script.call().arg(keys::ENQUIRIES).arg(&enquiry.id).arg(enquiry.to_stored()).arg(most)).await
    }

    /// False if it has been deleted.
    pub async fn replace_enquiry(&self, enquiry: &Enquiry) -> Result<bool, StoreError> {
        let script = &scripts::REPLACE_ENQUIRY;
        self.run(script, script.call().arg(keys::ENQUIRIES).arg(&enquiry.id).arg(enquiry.to_stored())).await
    }

    /// Its photographs go first, so that none is left which nothing names.
    pub async fn delete_enquiry(&self, files: &Files, enquiry: &Enquiry) -> Result<(), BundleError> {
        for name in photograph_names(enquiry) {
            files.volume().delete_for_good(&name).await?;
        }
        Ok(self.query(&Cmd::hdel(keys::ENQUIRIES, &enquiry.id)).await?)
    }

    /// Gives them as they are stored, and puts their photographs in the backup.
    pub(crate) async fn back_up_enquiries(
        &self,
        files: Option<&Files>,
        bundle: &mut BundleWriter<'_>,
    ) -> Result<(Vec<String>, Vec<String>), BundleError> {
        let enquiries = self.enquiries().await?;
        let mut photographs = Vec::new();
        for (files, name) in
            files.iter().flat_map(|files| enquiries.iter().flat_map(photograph_names).map(move |it| (files, it)))
        {
            match files.volume().get(&name).await {
                // Its enquiry has just been deleted.
                Err(error) if error.kind() == io::ErrorKind::NotFound => continue,
                jpeg => bundle.add(&name)?.write_all(&jpeg?)?,
            }
            photographs.push(name);
        }
        Ok((enquiries.iter().map(Queued::to_stored).collect(), photographs))
    }
}

impl Files {
    /// `number` counts from 1.
    pub async fn put_enquiry_photograph(&self, enquiry: &str, number: usize, jpeg: Vec<u8>) -> io::Result<()> {
        self.put_in_enquiries(&photograph_name(enquiry, number), jpeg).await
    }

    pub async fn enquiry_photograph(&self, enquiry: &Enquiry, number: usize) -> io::Result<Vec<u8>> {
        self.volume().get(&photograph_name(&enquiry.id, number)).await
    }

    pub(crate) async fn restore_enquiry_photographs(
        &self,
        bundle: &mut Bundle,
        names: &[String],
    ) -> Result<(), BundleError> {
        let is_own = |name: &&String| name.strip_prefix(FOLDER).is_some_and(|rest| rest.rfind('/') == Some(0));
        for name in names.iter().filter(is_own) {
            let mut jpeg = Vec::new();
            bundle.copy(name, &mut jpeg)?;
            self.put_in_enquiries(name, jpeg).await?;
        }
        Ok(())
    }

    async fn put_in_enquiries(&self, name: &str, jpeg: Vec<u8>) -> io::Result<()> {
        self.volume().create_folder(FOLDER).await?;
        self.volume().put(name, jpeg).await
    }
}

pub(crate) fn restoring(stored: &[String]) -> impl Iterator<Item = Cmd> {
    let readable = stored.iter().filter_map(|stored| Some((Enquiry::from_stored(stored.as_bytes()).ok()?.id, stored)));
    readable.map(|(id, stored)| Cmd::hset(keys::ENQUIRIES, id, stored))
}

fn photograph_names(enquiry: &Enquiry) -> impl Iterator<Item = String> {
    (1..=enquiry.photographs).map(|number| photograph_name(&enquiry.id, number))
}

fn photograph_name(enquiry: &str, number: usize) -> String {
    format!("{FOLDER}/{enquiry}-{number}.jpg")
}

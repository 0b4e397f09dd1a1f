//! The images that a pod runs, which replicas share.

use super::Pod;

#[derive(Debug, PartialEq, Eq, Hash)]
pub struct PodImages(Box<[ContainerImage]>);

#[derive(Debug, PartialEq, Eq, Hash)]
pub struct ContainerImage {
    container: Box<str>,
    /// As the spec has it.
    pub image: Box<str>,
    /// The start of the digest that it was pulled by, as in `sha256:4b1a9c0d2e7f`.
    pub digest: Option<Box<str>>,
}

const SHORT_DIGEST: usize = "sha256:".len() + 12;

impl PodImages {
    pub fn of(pod: &Pod) -> Self {
        let images = pod.containers().map(|(_, container, status)| {
            // Without a repository it is the ID of a local image, which differs by platform.
            let digest = status.and_then(|it| it.image_id.rsplit_once('@'));
            ContainerImage {
                container: container.name.as_str().into(),
                image: container.image.as_str().into(),
                digest: digest.map(|(_, it)| it.get(..SHORT_DIGEST).unwrap_or(it).into()),
            }
        });
        Self(images.collect())
    }

    pub fn get(&self, container: &str) -> Option<&ContainerImage> {
        self.0.iter().find(|it| *it.container == *container)
    }
}

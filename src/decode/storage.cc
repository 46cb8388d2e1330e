#include "decode/common.h"
#include "decode/kinds.h"

namespace stowage {
namespace {

// A volume plugin that was built into Kubernetes, and the CSI driver that has taken it over.
struct InTreePlugin {
  std::string_view source;
  std::string_view id_field;
  std::string_view provisioner;
  std::string_view driver;
  enum class Sharing { kNever, kReadOnly, kAlways } sharing;
};

using Sharing = InTreePlugin::Sharing;

constexpr InTreePlugin kInTreePlugins[] = {
    {"awsElasticBlockStore", "volumeID", "kubernetes.io/aws-ebs", "ebs.csi.aws.com", Sharing::kNever},
    {"gcePersistentDisk", "pdName", "kubernetes.io/gce-pd", "pd.csi.storage.gke.io", Sharing::kReadOnly},
    {"azureDisk", "diskURI", "kubernetes.io/azure-disk", "disk.csi.azure.com", Sharing::kAlways},
    {"cinder", "volumeID", "kubernetes.io/cinder", "cinder.csi.openstack.org", Sharing::kAlways},
    {"portworxVolume", "volumeID", "kubernetes.io/portworx-volume", "pxd.portworx.com", Sharing::kAlways},
    {"iscsi", "iqn", "kubernetes.io/iscsi", "kubernetes.io/iscsi", Sharing::kReadOnly},
    {"rbd", "image", "kubernetes.io/rbd", "kubernetes.io/rbd", Sharing::kReadOnly},
};

std::string DriverOf(std::string_view provisioner) {
  for (const InTreePlugin& plugin : kInTreePlugins) {
    if (plugin.provisioner == provisioner) return std::string(plugin.driver);
  }
  return std::string(provisioner);
}

// The annotation is the older spelling, and it wins.
Field StorageClassField(Field object) {
  const Field annotation = object["metadata"]["annotations"]["volume.beta.kubernetes.io/storage-class"];
  return annotation ? annotation : object["spec"]["storageClassName"];
}

bool IsBlockMode(Field spec) { return spec["volumeMode"].OneOf({"Filesystem", "Block"}) == 1U; }

std::vector<std::string> DecodeAccessModes(Field modes) {
  for (const Field mode : modes.Items())
    mode.OneOf({"ReadWriteOnce", "ReadOnlyMany", "ReadWriteMany", "ReadWriteOncePod"});
  return modes.Strings();
}

int64_t DecodeBytes(Field quantity) { return quantity.AsQuantity().value_or(Quantity()).Units(); }

NodeSelectorTerm DecodeTopologyTerm(Field term) {
  return {.labels = DecodeEach(term["matchLabelExpressions"], [](Field expression) {
            return Requirement{.key = expression["key"].Required().String(), .values = expression["values"].Strings()};
          })};
}

}  // namespace

std::optional<Disk> DecodeDisk(Field source) {
  if (const Field csi = source["csi"]) {
    return Disk{.driver = csi["driver"].String(), .id = csi["volumeHandle"].String(), .shareable = true};
  }
  for (const InTreePlugin& plugin : kInTreePlugins) {
    const Field field = source[plugin.source];
    if (!field) continue;
    Disk disk{.driver = std::string(plugin.driver),
              .id = field[plugin.id_field].String(),
              .shareable = plugin.sharing == Sharing::kAlways ||
                           (plugin.sharing == Sharing::kReadOnly && field["readOnly"].Bool())};
    if (plugin.source == "rbd") {
      disk.id = ObjectKey(field["pool"].Text("rbd"), disk.id);
      disk.monitors = field["monitors"].Strings();
    }
    return disk;
  }
  return std::nullopt;
}

ClaimSpec DecodeClaimSpec(Field holder) {
  const Field spec = holder["spec"];
  const Field storage_class = StorageClassField(holder);
  spec["resources"]["limits"].Accept();  // Valid on a claim, and of no effect.
  return {.storage_class = storage_class ? std::optional(storage_class.String()) : std::nullopt,
          .access_modes = DecodeAccessModes(spec["accessModes"]),
          .bytes = DecodeBytes(spec["resources"]["requests"]["storage"]),
          .block = IsBlockMode(spec),
          .selector = spec["selector"] ? DecodeSelector(spec["selector"]) : Selector(),
          .volume_name = spec["volumeName"].String(),
          .attributes_class = spec["volumeAttributesClassName"].String()};
}

Object DecodeClaim(Field object, ObjectMeta meta, const Schema& /*schema*/) {
  return PersistentVolumeClaim{
      .meta = std::move(meta),
      .spec = DecodeClaimSpec(object),
      .bind_completed = static_cast<bool>(object["metadata"]["annotations"]["pv.kubernetes.io/bind-completed"]),
      .lost = object["status"]["phase"].Text() == "Lost"};
}

Object DecodeVolume(Field object, ObjectMeta meta, const Schema& /*schema*/) {
  const Field spec = object["spec"];
  const Field claim = spec["claimRef"];
  // The volume controller makes a new volume Available at once.
  const bool available = object["status"]["phase"].Text(meta.IsManifest() ? "Available" : "") == "Available";
  return PersistentVolume{.meta = std::move(meta),
                          .storage_class = StorageClassField(object).String(),
                          .attributes_class = spec["volumeAttributesClassName"].String(),
                          .access_modes = DecodeAccessModes(spec["accessModes"]),
                          .bytes = DecodeBytes(spec["capacity"]["storage"]),
                          .block = IsBlockMode(spec),
                          .available = available,
                          .claim_key = ObjectKey(claim["namespace"].Text(), claim["name"].Text()),
                          .claim_uid = claim["uid"].String(),
                          .node_affinity = DecodeNodeSelectorTerms(spec["nodeAffinity"]["required"]),
                          .disk = DecodeDisk(spec)};
}

Object DecodeStorageClass(Field object, ObjectMeta meta, const Schema& /*schema*/) {
  const Field annotations = object["metadata"]["annotations"];
  return StorageClass{
      .meta = std::move(meta),
      .provisioner = DriverOf(object["provisioner"].Text()),
      .waits_for_consumer = object["volumeBindingMode"].OneOf({"Immediate", "WaitForFirstConsumer"}) == 1U,
      .is_default = annotations["storageclass.kubernetes.io/is-default-class"].Text() == "true" ||
                    annotations["storageclass.beta.kubernetes.io/is-default-class"].Text() == "true",
      .allowed_topologies = DecodeEach(object["allowedTopologies"], DecodeTopologyTerm)};
}

Object DecodeCsiNode(Field object, ObjectMeta meta, const Schema& /*schema*/) {
  CsiNode node{.meta = std::move(meta)};
  for (const Field driver : object["spec"]["drivers"].Items()) {
    std::string name = driver["name"].String();
    if (const auto count = driver["allocatable"]["count"].Int32(0)) node.limits.push_back({name, *count});
    node.drivers.push_back(std::move(name));
  }
  return node;
}

Object DecodeCsiDriver(Field object, ObjectMeta meta, const Schema& /*schema*/) {
  return CsiDriver{std::move(meta), object["spec"]["storageCapacity"].Bool(),
                   object["spec"]["attachRequired"].Bool(true), object["spec"]["preventPodSchedulingIfMissing"].Bool()};
}

Object DecodeStorageCapacity(Field object, ObjectMeta meta, const Schema& /*schema*/) {
  const Field total = object["capacity"];
  const Field largest = object["maximumVolumeSize"] ? object["maximumVolumeSize"] : total;
  return StorageCapacity{.meta = std::move(meta),
                         .storage_class = object["storageClassName"].String(),
                         .nodes = DecodeSelector(object["nodeTopology"]),
                         .largest_volume_bytes = largest ? std::optional(DecodeBytes(largest)) : std::nullopt,
                         .bytes = total ? std::optional(DecodeBytes(total)) : std::nullopt};
}

Object DecodeVolumeAttachment(Field object, ObjectMeta meta, const Schema& /*schema*/) {
  const Field spec = object["spec"];
  return VolumeAttachment{.meta = std::move(meta),
                          .driver = spec["attacher"].String(),
                          .node_name = spec["nodeName"].String(),
                          .volume_name = spec["source"]["persistentVolumeName"].String()};
}

}  // namespace stowage

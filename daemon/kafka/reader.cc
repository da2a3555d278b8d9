#include "kafka/reader.h"

namespace takens {

KafkaReader::KafkaReader(const KafkaContext& context, const KafkaProperties& defaults)
    : client_(context, RD_KAFKA_CONSUMER, defaults), queue_(rd_kafka_queue_get_consumer(client_.get())) {
  const uint64_t one = 1;
  rd_kafka_queue_io_event_enable(queue_.get(), wakeup_.descriptor(), &one, sizeof one);
}

void KafkaReader::Add(const std::string& topic, const Offsets& offsets) {
  ThrowIfFailed(rd_kafka_incremental_assign(client_.get(), MakePartitionList(topic, offsets).get()),
                "cannot read " + topic);
}

void KafkaReader::Remove(const std::string& topic, int partition) {
  // It fails only for a partition that is not being read.
  const PartitionList list = MakePartitionList(topic, {{partition, RD_KAFKA_OFFSET_INVALID}});
  const OwnedError ignored(rd_kafka_incremental_unassign(client_.get(), list.get()));
}

}  // namespace takens

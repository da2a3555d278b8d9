#include "kafka/worker.h"

#include <fmt/format.h>
#include <pthread.h>

#include <algorithm>

#include "kafka/topics.h"
#include "takens/v1/takens.pb.h"
#include "transport/wall_clock.h"

namespace takens {
namespace {

constexpr std::chrono::seconds kHandoverTime{20};
constexpr std::chrono::milliseconds kProbeInterval{500};
constexpr int kProbesPerCount = 4;
constexpr int kProbesOfAnOutage = 2;

}  // namespace

KafkaWorker::KafkaWorker(KafkaContext context, CheckpointLedger& ledger, Engine& engine,
                         const Cancellation& cancellation, std::function<void(const std::string&)> on_failure)
    : context_(std::move(context)),
      topics_(PrepareTopics(context_, /*with_state=*/true, cancellation)),
      output_(context_, std::min(topics_.forecasts.batch_bytes, topics_.events.batch_bytes)),
      results_(context_.settings, output_),
      inlet_(std::make_shared<PartitionInlet>(context_, engine, ledger, output_)),
      services_{context_, partition_count_, topics_.state.batch_bytes, engine, ledger,
                output_,  *inlet_,          std::move(on_failure)} {
  ledger.LimitChunks(topics_.state.batch_bytes);
}

void KafkaWorker::Join() {
  membership_.emplace(context_, std::bind_front(&KafkaWorker::Rebalance, this));
  thread_ = std::jthread([this](const std::stop_token& stop) { Run(stop); });
}

void KafkaWorker::Run(const std::stop_token& stop) {
  pthread_setname_np(pthread_self(), "kafka-group");
  for (Partition::Clock::time_point probe_at; !stop.stop_requested();) {
    if (const std::string& problem = membership_->Serve(/*timeout_ms=*/100); problem != group_problem_) {
      const std::scoped_lock lock(mutex_);
      group_problem_ = problem;
    }
    if (Partition::Clock::now() < probe_at) continue;
    Probe();
    probe_at = Partition::Clock::now() + kProbeInterval;
  }
  leaving_ = true;
  Release(OwnedPartitions(), /*save=*/true);
  membership_->Leave();
}

void KafkaWorker::Rebalance(Membership::Change change, const std::vector<int>& numbers) {
  if (numbers.empty() || leaving_) return;
  constexpr const char* kVerbs[] = {"was assigned", "is handing over", "has lost"};
  context_.log(change == Membership::Change::kLost ? LogLevel::kWarning : LogLevel::kInfo,
               fmt::format("this worker {} partitions {}", kVerbs[static_cast<int>(change)],
                           fmt::join(numbers, ", ")));
  if (change != Membership::Change::kAssigned)
    return Release(numbers, change == Membership::Change::kRevoked);

  const std::scoped_lock lock(mutex_);
  for (const int number : numbers) {
    // The next probe fails the worker for one beyond the count.
    if (number < partition_count_ && !partitions_.contains(number))
      partitions_[number] = std::make_unique<Partition>(number, services_);
  }
}

void KafkaWorker::Release(const std::vector<int>& numbers, bool save) {
  std::vector<std::unique_ptr<Partition>> released;  // They end after the lock, and all at once.
  const std::scoped_lock lock(mutex_);
  for (const int number : numbers) {
    auto node = partitions_.extract(number);
    if (!node) continue;
    node.mapped()->Release(save && outage_.empty() ? kHandoverTime : std::chrono::seconds(0));
    released.push_back(std::move(node.mapped()));
  }
}

void KafkaWorker::Probe() {
  const std::string& topic = context_.settings.input_topic;
  std::string outage;
  try {
    if (probes_++ % kProbesPerCount == 0 || failed_probes_ > 0) {
      const std::optional<int> count = CountPartitions(membership_->client(), topic);
      if (!count) throw KafkaError("the topic " + topic + " is gone");
      if (count != partition_count_)
        services_.fail(DescribeRepartition(context_.settings, partition_count_, *count));
    }
    Offsets ends;
    for (const int number : OwnedPartitions()) ends[number] = RD_KAFKA_OFFSET_END;
    const int64_t time_ns = WallTimeNs();
    if (!ends.empty()) inlet_->NoteEnds(ResolveOffsets(membership_->client(), topic, ends), time_ns);
    failed_probes_ = 0;
  } catch (const KafkaError& error) {
    if (++failed_probes_ >= kProbesOfAnOutage) outage = outage_.empty() ? error.what() : outage_;
  }
  inlet_->NoteOutage(outage);
  if (const KafkaProducer::Status output = output_.status(); output.broken) services_.fail(output.problem);
  const std::scoped_lock lock(mutex_);
  outage_ = outage;
}

std::vector<int> KafkaWorker::OwnedPartitions() const {
  std::vector<int> numbers;
  numbers.reserve(partitions_.size());
  for (const auto& [number, partition] : partitions_) numbers.push_back(number);
  return numbers;
}

void KafkaWorker::Describe(v1::DaemonStatus& status) const {
  const KafkaProducer::Status output = output_.status();
  auto& counters = *status.mutable_counters();
  counters["commits"] = services_.commits;
  counters["failed_commits"] = services_.failed_commits;
  counters["checkpoints"] = services_.checkpoints;
  counters["bytes_saved"] = services_.bytes_saved;
  counters["damaged_records"] = services_.damaged_records;
  counters["kafka_published"] = output.delivered;
  counters["kafka_unconfirmed"] = output.waiting;
  counters["kafka_dropped_outputs"] = output.oversized;
  counters["expired_dropped_messages"] = services_.expired_records;

  v1::KafkaStatus& kafka = *status.mutable_kafka();
  kafka.set_group(context_.settings.group);
  kafka.set_topic_partitions(partition_count_);
  const std::scoped_lock lock(mutex_);
  if (!outage_.empty()) status.add_problems("cannot reach Kafka: " + outage_);
  for (const std::string& problem : {group_problem_, output.problem}) {
    if (!problem.empty()) status.add_problems(problem);
  }
  for (const auto& [number, partition] : partitions_) {
    const PartitionInlet::Progress progress = inlet_->ProgressOf(number);
    v1::KafkaStatus::Partition& item = *kafka.add_partitions();
    item.set_partition(number);
    item.set_serving(partition->serving());
    item.set_streams(services_.ledger.CountStreams(number));
    item.set_offset(progress.next_offset);
    if (progress.end_offset) item.set_lag(std::max<int64_t>(*progress.end_offset - progress.next_offset, 0));
    if (const std::string problem = partition->problem(); !problem.empty())
      status.add_problems(fmt::format("partition {}: {}", number, problem));
  }
}

}  // namespace takens
